import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { renderDiscord } from "../../src/delivery/messages/discord.ts";
import { deliveryMigrations } from "../../src/delivery/migrations.ts";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { answering } from "../admin/world.ts";
import { newMerchant } from "../billing/merchant-edge.ts";
import { startDiscord } from "../support/discord.ts";
import { startReceiver } from "../support/receiver.ts";
import { alertsRig } from "./alerts-rig.ts";

const rig = alertsRig();

const FAILING = "One of your webhooks is failing";
const MISSED = "One of your webhooks has missed events";
const PAUSED = "One of your webhooks was paused";

/** Lets time pass in steps, sending what falls due. */
async function pass(time: number, step = time) {
  for (let passed = 0; passed < time; passed += step) {
    rig.app.clock.advance(step);
    await rig.app.deliver();
  }
}

/** A creator with a confirmed inbox, and one webhook of `product` at `url`. */
async function ownerOf(url: string, product = "tips", more = {}) {
  const creator = await rig.creator("email");
  const merchant = await newMerchant(rig.app, creator);
  const isTips = product === "tips";
  const { id } = await (isTips
    ? rig.app.addWebhook(creator, url, more)
    : merchant.addEndpoint(url));
  const call = async (method, path, body?) => {
    const answer = isTips
      ? await creator.call(method, `/webhooks/${id}${path}`, body)
      : await merchant.call(method, `/webhook_endpoints/${id}${path}`, body);
    expect(answer.status, answer.text).toBeLessThan(300);
    return answer.body;
  };
  const alertMails = () => creator.mails().filter(({ subject }) => subject.includes("webhooks"));
  return {
    ...creator,
    call,
    alertMails,
    alerts: () => alertMails().map(({ subject }) => subject),
    webhook: async () =>
      isTips ? (await creator.call("GET", "/webhooks")).body.webhooks[0] : call("GET", ""),
    feed: async () =>
      (await creator.call("GET", "/notifications?limit=100")).body.notifications.map(
        ({ type }) => type,
      ),
    async event() {
      await (isTips ? creator.tip() : merchant.announce("charge.succeeded"));
      await rig.app.deliver();
    },
  };
}

describe.each(["tips", "billing"])("a webhook for %s", (product) => {
  it("that is down for 30 hours has its owner told twice, and gets all it missed in one request", async () => {
    const receiver = await startReceiver(answering(503));
    const owner = await ownerOf(receiver.url, product);
    await owner.event();
    await pass(10 * MINUTE, 2 * MINUTE);
    expect(owner.alerts()).toEqual([]);
    await pass(20 * MINUTE, 10 * MINUTE);
    expect(owner.alerts()).toEqual([FAILING]);

    await pass(30 * HOUR, 2 * HOUR);
    expect(owner.alerts()).toEqual([FAILING, MISSED]);
    expect(await owner.feed()).toContain("WEBHOOK_GAVE_UP");
    for (const { text } of owner.alertMails()) {
      expect(text).toContain(`For ${product}, added`);
      expect(text).toContain("/dashboard/webhooks");
      expect(text.replace(/\S+token=\S+/g, "")).not.toMatch(/[\da-f]{8}-[\da-f]{4}-|\d-\d\dT\d/);
    }

    await owner.event();
    receiver.respond = answering(200);
    await owner.event();
    expect(await owner.webhook()).toMatchObject({
      failingSince: null,
      pendingCount: 1,
      failedCount: 1,
    });
    const first = await owner.call("GET", "/undelivered?limit=1");
    const second = await owner.call("GET", `/undelivered?limit=1&cursor=${first.nextCursor}`);
    expect([...first.data, ...second.data]).toMatchObject([
      { state: "pending", reason: "retry", attempts: 1, nextRetryAt: expect.any(String) },
      { state: "failed", reason: "max_attempts_exhausted", attempts: 8 },
    ]);
    expect(second.nextCursor).toBeNull();

    receiver.requests.length = 0;
    expect(await owner.call("POST", "/deliveries/resend")).toEqual({ resent: 2 });
    await rig.app.deliver();
    expect(receiver.requests).toHaveLength(2);
    expect(await owner.webhook()).toMatchObject({ pendingCount: 0, failedCount: 0 });
  });

  it("shows the events of a pause, and says once that they have begun to expire", async () => {
    const owner = await ownerOf((await startReceiver()).url, product);
    await owner.call("PATCH", "", { enabled: false });
    await owner.event();
    await pass(2 * DAY);
    await owner.event();
    expect((await owner.webhook()).pendingCount).toBe(2);
    expect((await owner.call("GET", "/undelivered")).data).toMatchObject(
      Array(2).fill({ state: "pending", reason: "paused", attempts: 0, nextRetryAt: null }),
    );

    await pass(8 * DAY, DAY);
    expect(await owner.webhook()).toMatchObject({ pendingCount: 0, failedCount: 2 });
    expect(owner.alerts()).toEqual([MISSED]);
  });
});

describe("a failure", () => {
  it("is cleared by a ping that succeeds", async () => {
    const receiver = await startReceiver(answering(503));
    const owner = await ownerOf(receiver.url);
    await owner.event();
    await owner.call("POST", "/ping");
    expect((await owner.webhook()).failingSince).not.toBeNull();
    receiver.respond = answering(200);
    await owner.call("POST", "/ping");
    expect((await owner.webhook()).failingSince).toBeNull();
    await owner.call("DELETE", "");
  });

  it("does not count against one that comes a quiet month later", async () => {
    const receiver = await startReceiver(answering(503));
    const owner = await ownerOf(receiver.url);
    await owner.event();
    await pass(30 * DAY);
    await owner.event();
    expect(await owner.webhook()).toMatchObject({ enabled: true, pendingCount: 2 });
    expect(owner.alerts()).toEqual([]);

    receiver.respond = answering(200);
    await pass(HOUR);
    expect(await owner.webhook()).toMatchObject({ pendingCount: 0, failedCount: 0 });
  });

  it("that awaits its retry is part of resending all since a time", async () => {
    const receiver = await startReceiver(answering(503));
    const owner = await ownerOf(receiver.url);
    const since = rig.app.clock();
    await owner.event();
    receiver.respond = answering(200);
    expect(await owner.call("POST", "/deliveries/resend", { since })).toEqual({ resent: 1 });
    await rig.app.deliver();
    expect(receiver.requests).toHaveLength(2);
  });

  it("is not mailed to someone who has switched off mail about paused webhooks", async () => {
    const owner = await ownerOf((await startReceiver(answering(503))).url);
    const trigger = { trigger: "endpoint.paused", enabled: false, channels: [] };
    await owner.prefer({ triggerPreferences: [trigger] });
    await owner.event();
    await pass(8 * DAY, DAY);
    expect(owner.alerts()).toEqual([]);
    expect(await owner.feed()).toContain("WEBHOOK_PAUSED");
  });
});

it("tells an inbox that release 0.1.0 stored, unless its owner had declined news of pauses", async () => {
  const { url } = await startReceiver(answering(503));
  const [willing, unwilling] = [await ownerOf(url), await ownerOf(url)];
  const trigger = { trigger: "endpoint.paused", enabled: false, channels: [] };
  await unwilling.prefer({ triggerPreferences: [trigger] });
  const { statements } = deliveryMigrations.find(({ name }) => name.startsWith("subscriptions"));
  await sql
    .raw(
      `
    update endpoints set event_types = '{tip.received,endpoint.paused}' where channel = 'email';
    update preferences
    set channels_by_type = channels_by_type - 'endpoint.failing' - 'endpoint.gave_up';
    ${statements}`,
    )
    .execute(rig.app.db);

  await willing.event();
  await unwilling.event();
  await pass(HOUR);
  expect([willing.alerts(), unwilling.alerts()]).toEqual([[FAILING], []]);
});

it("shows on a webhook that its owner's preference keeps tips from it", async () => {
  const owner = await ownerOf((await startReceiver()).url);
  expect((await owner.webhook()).mutedEvents).toEqual([]);
  await owner.prefer({ webhookEnabled: false });
  expect((await owner.webhook()).mutedEvents).toEqual(["tip.received"]);
  const trigger = { trigger: "tip.received", enabled: true, channels: ["webhook"] };
  await owner.prefer({ triggerPreferences: [trigger] });
  expect((await owner.webhook()).mutedEvents).toEqual([]);
});

describe("Discord", () => {
  it("takes a tip from a server on localhost", async () => {
    const discord = await startDiscord();
    await (await ownerOf(discord.url, "tips", { format: "discord" })).event();
    expect(discord.embeds).toHaveLength(1);
  });

  it.each([
    ["https://tips.example.com/dashboard", true],
    ["https://tips.xn--p1ai:8443/dashboard", true],
    ["http://ledgerbell:3001/dashboard", false],
    ["http://[::1]:3001/dashboard", false],
  ])("is given the link %s: %s", (url, isGiven) => {
    const notice = { subject: "Tip", paragraphs: [], link: { label: "Open", url } };
    expect(renderDiscord(notice, { appName: "App" }).includes(url)).toBe(isGiven);
  });

  it.each(["deleted", "mistyped"])("has a %s webhook paused at once", async (fault) => {
    const discord = await startDiscord();
    discord.isDeleted = fault === "deleted";
    const url = fault === "mistyped" ? discord.url.slice(0, -1) : discord.url;
    const owner = await ownerOf(url, "tips", { format: "discord" });
    await owner.event();
    await pass(HOUR);
    expect(discord.requests).toHaveLength(1);
    expect(await owner.webhook()).toMatchObject({ disabledReason: "gone", pendingCount: 1 });
    expect(owner.alerts()).toEqual([PAUSED]);
    expect(owner.alertMails()[0].text).toContain("no longer exists");
  });

  it("is alone in this: another server's 404 is retried", async () => {
    const owner = await ownerOf((await startReceiver(answering(404))).url);
    await owner.event();
    expect(await owner.webhook()).toMatchObject({ enabled: true, pendingCount: 1 });
  });
});
