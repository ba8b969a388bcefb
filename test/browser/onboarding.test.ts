import { afterAll, beforeAll, expect, it } from "vitest";
import { startSite } from "./site.ts";

let site;
beforeAll(async () => {
  // The generation that is published on Testnet.
  site = await startSite({ splitter: { generation: "B" } });
});
afterAll(() => site.close());

it("leads from the home page to a registered jar, a link and a QR code", async () => {
  const taken = await site.person("taken");
  const page = await site.open("/");
  await page.shows("Create your page");
  await page.audit("home");
  await page.getByRole("link", { name: "Create your page" }).click();
  await page.shows("Sign in with your wallet");
  await page.audit("sign-in");
  await page.press("Sign in");
  await page.press("Test wallet");
  await page.press("Confirm in your wallet");

  await page.getByLabel("Username").fill("Taken");
  await page.shows("@taken is not available.");
  await page.getByLabel("Username").fill("@Nora");
  await page.getByLabel("Display name").fill("Nora Vale");
  await page.shows("/nora is free.");
  await page.audit("claim");
  await page.keyboard.press("Enter");

  await page.shows("Who gets each tip?");
  await page.reload();
  await page.press("Add a collaborator");
  await page.getByLabel("Wallet", { exact: true }).fill(taken.address.slice(1));
  await page.getByLabel("Share").last().fill("12,5");
  await page.press("Register my jar");
  await page.shows("This is not a Stellar account");
  await page.shows("The shares must add up to 100%.");
  await page.audit("splits");
  await page.getByLabel("Wallet", { exact: true }).fill(` ${taken.address.toLowerCase()}`);
  await page.getByLabel("Share").first().fill("87.5");
  await page.sign("Register my jar");

  await page.shows("Your page is live");
  const { creator } = await site.expectOk("GET", "/creators/nora");
  expect(creator).toMatchObject({
    displayName: "Nora Vale",
    jar: { status: "verified", splits: [{ bps: 8750 }, { to: taken.address, bps: 1250 }] },
  });
  await page.getByAltText("QR code").evaluate((image) => image.decode());
  await page.audit("share");
  await page.press("Copy");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`${site.url}/nora`);

  const visitor = await site.open("/nora", { as: await site.person() });
  await visitor.sign("Tip $5.00");
  await visitor.shows("Thank you!");
  expect(site.splitter.tokenContract.balance(taken.address)).toBe(6_250_000n);
});

it("signs out, and asks again when a session has ended", async () => {
  const first = await site.person("first");
  const page = await site.open("/onboarding", { as: first, refusals: [401] });
  await page.shows("Your page is live");
  await page.getByRole("button", { name: /Your wallet/ }).click();
  await page.press("Sign out");
  const withOldToken = () => site.request("GET", "/creators/me", { token: first.token });
  await expect.poll(async () => (await withOldToken()).status).toBe(401);
  await page.press("Sign in");
  await page.getByRole("dialog").press("Escape");
  await page.shows("No wallet was connected.");

  await page.press("Sign in");
  await page.press("Test wallet");
  await page.press("Confirm in your wallet");
  await page.shows("Your page is live");
  const { token } = await page.evaluate(() => JSON.parse(localStorage["ledgerbell.session"]));
  await site.expectOk("DELETE", "/creators/me", { token });
  await page.reload();
  await page.sign("Sign in");
  await page.shows("Choose your name");
});
