import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { onDemoStage } from "../../src/cli/commands/sandbox.ts";
import { setUpDemo } from "../../src/sandbox/demo.ts";
import { launchChromium } from "./site.ts";
import { openTab } from "./tab.ts";

const stopping = new AbortController();
let browser, url, stage, running;
beforeAll(async () => {
  vi.spyOn(console, "log").mockReturnValue();
  await new Promise((ready, fail) => {
    const stopped = new Promise((stop) => stopping.signal.addEventListener("abort", stop));
    running = onDemoStage({ PORT: "0" }, stopping.signal, async (director) => {
      stage = director.stage;
      await setUpDemo(stage, stopping.signal);
      ready();
      await stopped;
    }).catch(fail);
  });
  url = new URL(stage.api.url).origin;
  browser = await launchChromium();
});
afterAll(async () => {
  await browser.close();
  stopping.abort();
  await running;
});

const open = (options = {}) => openTab(browser, url, "/sandbox", options);
const message = (page, name) =>
  page.getByRole("region", { name: "Inbox" }).getByRole("button", { name });

it("sends a tip, and shows its webhook, its text, and its mail as a mail client would", async () => {
  const page = await open({ refusals: [400] });
  await page.shows("Ledgerbell is a backend for getting paid on Stellar");
  await page.getByLabel("Creator").fill("nobody");
  await page.press("Send the tip");
  await page.shows("No jar of that name is registered.");
  await page.getByLabel("Creator").fill("@Demo");
  await page.getByLabel("Amount").fill("7,25");
  await page.getByLabel("Message").fill("<img src=x onerror=alert(1)>");
  await page.press("Send the tip");
  await message(page, /SMS.*\$7\.25/).waitFor();
  await page.getByLabel(/every 15 seconds/).uncheck();

  await message(page, /tip.received.*Both signatures verified/).click();
  await page.shows('"amount": "7.25"');
  await page.keyboard.press("Escape");
  await page.audit("sandbox");
  await page.getByRole("radio", { name: "Email" }).check();
  await message(page, /\$7\.25/).click();
  const mail = page.frameLocator("iframe");
  await mail.getByText("<img src=x onerror=alert(1)>", { exact: true }).last().waitFor();
  await page.audit("sandbox-mail");

  const opening = page.context().waitForEvent("page");
  await mail.getByRole("link", { name: "Unsubscribe" }).click();
  const tab = await opening;
  await tab.getByRole("button", { name: "Unsubscribe" }).waitFor();
  expect(tab.url()).toContain(url);
  expect(await (await fetch(`${url}/api/v1/sandbox/state`)).json()).toMatchObject({
    autoTips: false,
  });
});

it("signs in as the demo creator, whose invoice it runs, and gives the visitor's wallet back", async () => {
  const own = JSON.stringify(stage.cast.collector.secret());
  const page = await open();
  await page.evaluate((secret) => (localStorage["ledgerbell.test-wallet"] = secret), own);
  await page.press("Sign in as the demo creator");
  await page.waitForURL("**/dashboard");
  await page.getByRole("link", { name: "Sandbox" }).click();
  await page.press("One that defaults");
  await page.getByRole("link", { name: "See your alerts" }).click();
  await page.shows("has been declared in default");

  await page.goBack();
  await page.press("Go back to my own wallet");
  await page.waitForURL("**/demo");
  expect(await page.evaluate(() => localStorage["ledgerbell.test-wallet"])).toBe(own);
});

it("collects a month of charges, which the operator's console then shows", async () => {
  const charges = () =>
    stage.inbox.list().webhooks.filter(({ type }) => type === "charge.succeeded");
  const page = await open();
  const passed = page.waitForResponse("**/sandbox/time", { timeout: 60_000 });
  await page.press("A month");
  await passed;
  // A weekly member and a monthly one.
  expect(charges().length).toBeGreaterThanOrEqual(5);
  expect(new Set(charges().map(({ id }) => id)).size).toBe(charges().length);
  expect(charges().every(({ verified }) => verified)).toBe(true);
  await message(page, /charge.succeeded \d days ago/)
    .first()
    .waitFor();

  await page.press("Sign in as the operator");
  await page.shows("Collecting");
  await expect.poll(() => page.getByText("Up to date").count(), { timeout: 20_000 }).toBe(2);
  await page.getByRole("radio", { name: "30 days" }).check();
  await page.getByRole("slider", { name: "Messages delivered by day" }).waitFor();
  await page.audit("admin");
});
