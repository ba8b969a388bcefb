import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { testWallet } from "../support/wallet.ts";
import { startSite } from "./site.ts";

let site;
beforeAll(async () => {
  site = await startSite({ settings: { DELIVERY_RETRY_SCHEDULE: "10m", JWT_EXPIRES_IN: "1y" } });
});
afterAll(() => site.close());

function tip({ jarId }, message) {
  site.splitter.tip({ from: testWallet().address, jarId, amount: 50_000_000n, message });
  site.chain.closeLedger();
}

async function takeSecret(page) {
  const secret = await page.getByRole("group", { name: "Secret" }).locator("code").textContent();
  await page.press("Done");
  return secret;
}

const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

it("adds a billing webhook and an API key, and rotates with an overlap", async () => {
  const receiver = await startReceiver();
  const page = await site.open("/dashboard/keys", { as: await site.person("shop") });
  await page.press("Create a key");
  await page.keyboard.type("My shop");
  await page.keyboard.press("Enter");
  const key = await takeSecret(page);
  await page.shows(`lbk_…${key.slice(-4)}`);
  await page.audit("keys");

  await page.getByRole("link", { name: "Webhooks" }).click();
  await page.press("Add a webhook");
  await page.getByLabel("Tips", { exact: true }).uncheck();
  await page.getByLabel("Billing").check();
  await page.getByLabel("URL").fill(`${receiver.url}/billing`);
  await page.audit("add-webhook");
  await page.press("Add");
  const old = await takeSecret(page);
  await page.shows("All events");
  await page.press("Rotate secret");
  await page.getByLabel("The old secret stops").selectOption("In an hour");
  await page.press("Rotate");
  const fresh = await takeSecret(page);
  await page.shows("Old secret ends");

  const order = { root: true, token: key, body: { amountRaw: "50000000" } };
  await site.expectOk("POST", "/v1/mandates", order);
  const [request] = await receiver.waitFor(1);
  for (const secret of [old, fresh]) expect(verify(secret, request).type).toBe("mandate.created");
  await page.press("View");
  await page.shows('"type": "mandate.created"');
  await page.press("Resend");
  await receiver.waitFor(2);
  await page.keyboard.press("Escape");
  await page.press("Send a test");
  await page.shows("The test arrived");
  await page.press("Pause");
  await page.shows("You paused this webhook.");
  await page.press("Delete");
  await page.press("Delete webhook");
  await page.shows("No webhooks yet");

  await page.getByRole("link", { name: "API keys" }).click();
  await page.press("Revoke");
  await page.press("Revoke key");
  await page.shows("No keys yet");
  expect((await site.request("POST", "/v1/mandates", order)).status).toBe(401);
});

it("adds a Discord webhook, and keeps its token off the screen", async () => {
  const receiver = await startReceiver();
  const page = await site.open("/dashboard/webhooks", { as: await site.person("quiet") });
  await page.press("Add a webhook");
  await page.getByRole("radio", { name: "Discord" }).check();
  await page.getByLabel("URL").fill(`${receiver.url}/api/webhooks/123/made-up-token`);
  await page.press("Add");
  await page.shows("Tips, to Discord");
  await page.press("Send a test");
  expect(JSON.parse((await receiver.waitFor(1))[0].body)).toHaveProperty("allowed_mentions");
  await page.getByRole("link", { name: "All webhooks" }).click();
  await page.getByRole("link", { name: "/api/webhooks/123/…" }).waitFor();
  expect(await page.content()).not.toContain("made-up-token");
  await page.audit("webhooks");
});

it("follows a tip's webhook from its failure to its resending", async () => {
  const receiver = await startReceiver((_, response) => response.writeHead(503).end("Back soon"));
  const ada = await site.person("ada");
  const page = await site.open("/dashboard/webhooks", { as: ada, refusals: [400] });
  await page.press("Add a webhook");
  await page.getByLabel("URL").fill("my server");
  await page.press("Add");
  await page.getByRole("alert").waitFor();
  await page.getByLabel("URL").fill(`${receiver.url}/tips`);
  await page.press("Add");
  const first = await takeSecret(page);
  await page.press("Rotate secret");
  await page.press("Rotate");
  const secret = await takeSecret(page);

  tip(ada, "Encore");
  const [request] = await receiver.waitFor(1);
  expect(verify(secret, request).message).toBe("Encore");
  expect(() => verify(first, request)).toThrow();
  await page.shows("Next retry in");
  await page.press("View");
  await page.shows('"message": "Encore"');
  await page.shows("Back soon");
  await page.audit("delivery");
  await page.press("Resend");
  await receiver.waitFor(2);
  await page.press("Close");
  await page.getByRole("row", { name: "Next retry" }).nth(1).waitFor();
  site.clock.advance(20 * MINUTE);
  await page.shows("Failed: no retries left");

  receiver.respond = (_, response) => response.end("ok");
  await page.press("Resend all failed");
  await page.press("Resend them");
  await page.shows("Sending 1 event again.");
  await page.shows("200 OK");
  await page.press("Send a test");
  await page.shows("The test arrived");
  await page.audit("webhook");

  receiver.respond = (_, response) => response.writeHead(410).end();
  tip(ada, "Again");
  await page.shows("We paused this webhook");
  await page.getByRole("link", { name: "Notifications" }).click();
  await page.shows("A webhook failed");
  await page.getByText("We paused a webhook").locator("..").getByRole("link").click();
  await page.shows("because it answered that it no longer exists");
  receiver.respond = (_, response) => response.end("ok");
  await page.press("Resume");
  await page.shows("Active");
});

it("offers no email or SMS on a server without them, and leaves their preferences alone", async () => {
  const as = await site.person("plain");
  const page = await site.open("/dashboard/settings/notifications", { as });
  await page.shows("This server is not set up to send email.");
  await page.getByLabel("Webhook", { exact: true }).uncheck();
  expect(
    await page
      .getByLabel(/email|SMS|phone/i)
      .and(page.locator("input, select"))
      .count(),
  ).toBe(0);
  await page.audit("preferences-plain");
  await page.press("Save preferences");
  await page.shows("Saved");
  const { preferences } = await site.expectOk("GET", "/notifications/preferences", {
    token: as.token,
  });
  expect(preferences).toMatchObject({ webhookEnabled: false, emailEnabled: true });
});
