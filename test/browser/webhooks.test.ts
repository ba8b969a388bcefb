import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { announce, answering } from "../admin/world.ts";
import { startReceiver } from "../support/receiver.ts";
import { startSite } from "./site.ts";

let site;
beforeAll(async () => {
  site = await startSite({ settings: { DELIVERY_RETRY_SCHEDULE: "10m", JWT_EXPIRES_IN: "1y" } });
});
afterAll(() => site.close());

async function creator(slug) {
  const person = await site.person(slug);
  const { user } = await site.expectOk("GET", "/auth/me", { token: person.token });
  const call = (method, path, body?) => site.expectOk(method, path, { token: person.token, body });
  return { ...person, id: user.sub, call };
}

/** The server acts on the next POST, and a proxy then answers in its place. */
async function loseAnswer(page, pattern) {
  let isLost = false;
  await page.route(pattern, async (route) => {
    if (isLost || route.request().method() !== "POST") return route.fallback();
    isLost = true;
    await route.fetch();
    await route.fulfill({ status: 504, body: "" });
  });
}

const shownSecret = (page) =>
  page.getByRole("group", { name: "Secret" }).locator("code").textContent();

const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

it("adds one webhook through a lost answer, a reload and a double click, and no twin later", async () => {
  const [receiver, as] = [await startReceiver(), await creator("adder")];
  const page = await site.open("/dashboard/webhooks", { as, refusals: [504] });
  async function fillIn() {
    await page.press("Add a webhook");
    await page.getByLabel("URL").fill(receiver.url);
  }
  await loseAnswer(page, "**/v1/webhook_endpoints");
  await fillIn();
  await page.press("Add");
  await page.getByRole("alert").waitFor();
  await page.reload();
  await fillIn();
  await page.getByRole("button", { name: "Add", exact: true }).dblclick();
  const secret = await shownSecret(page);
  await page.press("Done");
  await page.press("Send a test");
  expect(verify(secret, (await receiver.waitFor(1))[0]).test).toBe(true);

  await page.getByRole("link", { name: "All webhooks" }).click();
  await page.press("Add a webhook");
  await page.getByLabel("URL").fill(`${receiver.url}/other`);
  await loseAnswer(page, "**/v1/webhook_endpoints");
  await page.press("Add");
  await page.getByRole("alert").waitFor();
  await page.reload();
  await fillIn();
  await page.press("Add");
  await page.shows("You have this webhook already.");
  expect((await as.call("GET", "/webhooks")).webhooks).toHaveLength(2);
});

it("shows a rotated secret despite Escape or a lost answer, and keeps the overlap", async () => {
  const [receiver, as] = [await startReceiver(), await creator("rotator")];
  const options = { root: true, token: as.token, body: { url: receiver.url } };
  const { id } = await site.expectOk("POST", "/v1/webhook_endpoints", options);
  const page = await site.open(`/dashboard/webhooks/${id}`, { as, refusals: [504] });

  const escapeFirst = (route) => page.keyboard.press("Escape").then(() => route.continue());
  await page.route("**/rotate_secret", escapeFirst, { times: 1 });
  await page.press("Rotate secret");
  await page.press("Rotate");
  const first = await shownSecret(page);
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Escape");
  await page.press("Done");

  await loseAnswer(page, "**/rotate_secret");
  await page.press("Rotate secret");
  await page.getByLabel("The old secret stops").selectOption("In an hour");
  await page.press("Rotate");
  await page.getByRole("alert").waitFor();
  await page.press("Rotate");
  const second = await shownSecret(page);
  await page.press("Done");
  await page.press("Send a test");
  const [request] = await receiver.waitFor(1);
  expect(second).not.toBe(first);
  for (const secret of [first, second]) expect(verify(secret, request).type).toBe("webhook.test");
});

it("shows what a webhook misses and why, and sends it all to a corrected URL", async () => {
  const [broken, fixed] = [await startReceiver(answering(503)), await startReceiver()];
  const as = await creator("unlucky");
  const { id } = await site.addWebhook(as, `${broken.url}/${"long".repeat(400)}`);
  const page = await site.open(`/dashboard/webhooks/${id}`, { as });
  await announce(site, as);
  await page.shows("Next retry in");
  site.clock.advance(20 * MINUTE);
  await page.shows("Failing, 1 given up");
  await page.press("Pause");
  await page.shows("You paused this webhook.");
  await announce(site, as, 2);
  await page.shows("Paused, 2 waiting, 1 given up");
  await page.shows("Held until you resume");
  await page.audit("webhook-missing");

  await page.press("Edit");
  await page.getByLabel("URL").fill(fixed.url);
  await as.call("PATCH", `/webhooks/${id}`, {
    events: ["tip.received", "tip.received_other_token"],
  });
  await page.audit("webhook-edit");
  await page.press("Save");
  await page.press("Resume and send all");
  await page.press("Resend them");
  await fixed.waitFor(3);
  await page.shows("Active");
  await page.shows("All events");

  await as.call("PATCH", "/notifications/preferences", { webhookEnabled: false });
  await page.shows("tips are neither sent here nor kept");
  await site.addWebhook(as, `${fixed.url}/${"long".repeat(400)}`);
  await page.getByRole("link", { name: "All webhooks" }).click();
  await page.getByRole("row", { name: "Switched off" }).nth(1).waitFor();
  await page.audit("webhooks-off");
});

it("keeps an open delivery up to date after it has ended", async () => {
  const [receiver, as] = [await startReceiver(), await creator("watcher")];
  const { id } = await site.addWebhook(as, receiver.url);
  await announce(site, as);
  const page = await site.open(`/dashboard/webhooks/${id}`, { as });
  await page.press("View");
  await page.getByRole("dialog").getByText("Delivered").waitFor();

  receiver.respond = answering(503);
  const [attempt] = (await as.call("GET", `/webhooks/${id}/deliveries`)).deliveries;
  await as.call("POST", `/webhooks/${id}/deliveries/${attempt.id}/resend`);
  await page.getByRole("dialog").getByText("Next retry").waitFor();
});

it("adds a webhook for two products with headers, order and batches, and edits them", async () => {
  const [receiver, as] = [await startReceiver(), await creator("thorough")];
  const page = await site.open("/dashboard/webhooks", { as });
  await page.press("Add a webhook");
  await page.getByLabel("URL").fill(receiver.url);
  await page.getByLabel("Billing").check();
  await page.getByText("Headers, order and batches").click();
  await page.getByLabel("Headers", { exact: true }).fill("X-Api-Key: hush:hush\n\n");
  await page.getByLabel("Send in order").check();
  await page.getByLabel("Batch size").fill("1,000");
  await page.audit("webhook-options");
  await page.press("Add");
  await page.press("Done");
  await page.shows("Tips, billing");
  await page.shows("Up to 1,000 events");
  await page.press("Send a test");
  const [batch] = await receiver.waitFor(1);
  expect(batch.headers["x-api-key"]).toBe("hush:hush");
  expect(JSON.parse(batch.body).events).toHaveLength(1);

  await page.press("Edit");
  await page.getByLabel("Batch size").fill("");
  await page.getByLabel("Replace or remove its headers (x-api-key)").check();
  await page.press("Save");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.press("Send a test");
  const [, single] = await receiver.waitFor(2);
  expect(single.headers).not.toHaveProperty("x-api-key");
  expect(JSON.parse(single.body).test).toBe(true);
});

it("shows the failure that holds an ordered webhook, and skips it", async () => {
  const [receiver, as] = [await startReceiver(answering(503)), await creator("orderly")];
  const { id } = await site.addWebhook(as, receiver.url, { ordered: true });
  const [, second] = await announce(site, as, 2);
  const page = await site.open(`/dashboard/webhooks/${id}`, { as });
  await page.shows("holds back the events after it");
  await page.shows("Waits its turn");
  await page.audit("webhook-held");
  receiver.respond = answering(200);
  await page.press("Skip it");
  await page.press("Skip and go on");
  expect((await receiver.waitFor(2))[1].headers["webhook-id"]).toBe(second);
});
