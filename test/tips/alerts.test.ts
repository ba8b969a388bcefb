import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { resendError, twilioError } from "../support/providers.ts";
import { startReceiver } from "../support/receiver.ts";
import { alertsRig } from "./alerts-rig.ts";

const rig = alertsRig({ EMAIL_MAX_PER_CREATOR_PER_HOUR: "2", SMS_RATE_LIMIT_MAX: "2" });
const never = new AbortController().signal;
const ONE_TIP = "💸 You received $1.00 USDC on Ledgerbell!";

const subjects = (maker) => maker.mails().map(({ subject }) => subject);
const digestOf = (tips: string) => `💸 You received ${tips} on Ledgerbell!`;

async function after(milliseconds: number) {
  rig.app.clock.advance(milliseconds);
  await rig.settle();
}

describe("past the hourly cap", () => {
  it("mail and texts each form one digest when the hour closes", async () => {
    const maker = await rig.creator("email", "sms");
    await maker.tip(5);
    await after(50 * MINUTE);
    expect(subjects(maker)).toEqual([ONE_TIP, ONE_TIP]);
    expect(maker.texts()).toHaveLength(2);
    const preview = (await maker.call("GET", "/notifications/digest")).body;
    expect(preview).toMatchObject({ pendingCount: 3, totalAmountRaw: "30000000" });
    expect(preview.nextDigestAt).toMatch(/T13:00:00.000Z$/);

    await after(11 * MINUTE);
    expect(subjects(maker)).toEqual([ONE_TIP, ONE_TIP, digestOf("3 tips")]);
    expect(maker.mails()[2].text).toContain("$3.00 USDC in all");
    expect(maker.texts()[2].body).toBe("Ledgerbell: you received 3 tips, $3.00 USDC in all.");
    await after(HOUR);
    expect([maker.mails().length, maker.texts().length]).toEqual([3, 3]);

    const { notifications } = (await maker.call("GET", "/notifications")).body;
    expect(notifications.map(({ sent }) => sent)).toEqual(Array(5).fill(true));
  });

  it("a long line is held back all at once, and loses nothing", async () => {
    const maker = await rig.creator("email");
    await maker.tip(60);
    const [dispatcher] = rig.app.jobs("email");
    for (let runs = 0; runs < 3; runs++) {
      await dispatcher.runOnce(never);
      await dispatcher.finish();
    }
    expect((await maker.call("GET", "/notifications/digest")).body.pendingCount).toBe(58);
    await after(61 * MINUTE);
    expect(subjects(maker)).toEqual([ONE_TIP, ONE_TIP, digestOf("58 tips")]);
  });

  it("a retry does not use up a second place", async () => {
    const maker = await rig.creator("email");
    rig.providers.resend.fail("lose-answer", 1);
    await maker.tip(2);
    await rig.settle();
    await after(2 * MINUTE);
    await after(HOUR);
    expect(subjects(maker)).toEqual([ONE_TIP, ONE_TIP]);
  });
});

it("mails the longest message whole, and words every time for a person", async () => {
  const maker = await rig.creator("email", "sms");
  const message = `${"w".repeat(275)} end.`;
  await maker.tip(3, { message });
  await rig.settle();
  await after(HOUR);
  const [tip, , digest] = maker.mails();
  expect(tip.text).toContain(message);
  expect(tip.html).toContain(message);
  expect(digest.text).toMatch(/in all, on \d+ \w+ \d{4}, 12:0\d UTC\./);
  const words = [tip.text, digest.text, ...maker.texts().map(({ body }) => body)].join();
  expect(words).not.toMatch(/\dT\d\d:/);
});

describe("the feed", () => {
  const feed = async (maker) => (await maker.call("GET", "/notifications")).body.notifications;

  it("knows when a tip was mailed, alone or in a digest, for as long as it shows it", async () => {
    const maker = await rig.creator("email");
    const prune = async (days: number) => {
      rig.app.clock.advance(days * DAY);
      for (const pruner of rig.app.jobs("pruner")) await pruner.runOnce(never);
    };
    await maker.tip(3);
    await rig.settle();
    await after(61 * MINUTE);
    const fresh = await feed(maker);
    expect(fresh.map(({ sent }) => sent)).toEqual([true, true, true]);
    await prune(31);
    expect(await feed(maker)).toEqual(fresh);
    await prune(60);
    expect(await rig.app.db.selectFrom("feedMails").selectAll().execute()).toEqual([]);
  });

  it("tells a failed text from a failed mail", async () => {
    const maker = await rig.creator("sms");
    rig.providers.twilio.fail(twilioError(400, 21610, "Unsubscribed"));
    await maker.tip();
    await rig.settle();
    expect((await feed(maker))[0].type).toBe("SMS_FAILED");
  });
});

describe("a digest", () => {
  it("goes daily at 08:00 UTC, never empty, while webhooks go at once", async () => {
    const maker = await rig.creator("email");
    const receiver = await startReceiver();
    await rig.app.addWebhook(maker, receiver.url);
    await maker.prefer({ frequency: " Daily" });
    await maker.tip();
    await rig.settle();
    expect(receiver.requests).toHaveLength(1);
    await after(19 * HOUR + 50 * MINUTE);
    expect(subjects(maker)).toEqual([]);
    await after(11 * MINUTE);
    await after(DAY);
    expect(subjects(maker)).toEqual([digestOf("1 tip")]);
  });

  it("is sent late, and once, when senders race after an outage", async () => {
    const maker = await rig.creator("email");
    await maker.prefer({ frequency: "weekly" });
    await maker.tip(25);
    await rig.settle();
    const { nextDigestAt } = (await maker.call("GET", "/notifications/digest")).body;
    expect(new Date(nextDigestAt).toUTCString()).toMatch(/^Mon, .* 08:00:00/);

    rig.app.clock.advance(9 * DAY);
    const [sender] = rig.app.jobs("digest");
    await Promise.all([sender.runOnce(never), sender.runOnce(never)]);
    await rig.settle();
    expect(subjects(maker)).toEqual([digestOf("25 tips")]);
    expect(maker.mails()[0].text).toContain("$25.00 USDC in all");
  });

  it("is previewed for the time that it goes, after quiet hours", async () => {
    const maker = await rig.creator("email");
    const quietHours = { startHour: 22, endHour: 7, timezone: "America/Bogota" };
    await maker.prefer({ frequency: "daily", quietHours });
    await maker.tip();
    await rig.settle();
    const { nextDigestAt } = (await maker.call("GET", "/notifications/digest")).body;
    expect(nextDigestAt).toMatch(/T12:00:00.000Z$/);
    await after(DAY - 5 * MINUTE);
    expect(subjects(maker)).toEqual([]);
    await after(6 * MINUTE);
    expect(subjects(maker)).toEqual([digestOf("1 tip")]);
  });

  it("is unpacked when its reader goes back to real time", async () => {
    const maker = await rig.creator("email");
    await maker.prefer({ frequency: "weekly" });
    await maker.tip();
    await rig.settle();
    await maker.prefer({ frequency: "realtime" });
    await rig.settle();
    expect(subjects(maker)).toEqual([ONE_TIP]);
  });

  it("takes in nothing when its reader leaves it just as a tip is being held", async () => {
    const maker = await rig.creator("email");
    await maker.prefer({ frequency: "weekly" });
    await maker.tip(2);
    const [dispatcher] = rig.app.jobs("email");
    await dispatcher.runOnce(never);
    await maker.prefer({ frequency: "realtime" });
    await dispatcher.finish();
    await after(MINUTE);
    expect(subjects(maker)).toEqual([ONE_TIP, ONE_TIP]);
  });

  it("holds nothing from the time that email was off", async () => {
    const maker = await rig.creator("email");
    await maker.prefer({ emailEnabled: false });
    for (let days = 0; days < 2; days++) {
      await maker.tip(4);
      await after(25 * HOUR);
    }
    await maker.prefer({ preferences: { emailEnabled: true } });
    await after(HOUR);
    expect(subjects(maker)).toEqual([]);
  });
});

describe("preferences", () => {
  it("hold mail and texts through quiet hours in the reader's zone", async () => {
    const maker = await rig.creator("email", "sms");
    await maker.prefer({ quietHours: { startHour: 0, endHour: 6, timezone: "Asia/Tokyo" } });
    rig.goTo(15.5);
    await maker.tip();
    await rig.settle();
    await after(5 * HOUR + 25 * MINUTE);
    expect([maker.mails().length, maker.texts().length]).toEqual([0, 0]);
    await after(6 * MINUTE);
    expect([maker.mails().length, maker.texts().length]).toEqual([1, 1]);
  });

  it("apply to what is already queued, and an override wins over the switches", async () => {
    const maker = await rig.creator("email", "sms");
    await maker.tip();
    const triggerPreferences = [{ trigger: "tip.received", enabled: true, channels: ["sms"] }];
    await maker.prefer({ smsEnabled: false, triggerPreferences });
    await rig.settle();
    expect([maker.mails().length, maker.texts().length]).toEqual([0, 1]);
  });

  it("queue no webhook while webhooks are off", async () => {
    const maker = await rig.creator();
    const receiver = await startReceiver();
    await rig.app.addWebhook(maker, receiver.url);
    await maker.prefer({ webhookEnabled: false });
    await maker.tip();
    expect((await maker.call("GET", "/creators/me")).body.creator.webhookEnabled).toBe(false);
    await maker.prefer({ webhookEnabled: true });
    await rig.settle();
    expect(receiver.requests).toEqual([]);
  });

  it("refuse an unknown zone by name", async () => {
    const quietHours = { startHour: 0, endHour: 6, timezone: "Mars/X" };
    const { status, body } = await (
      await rig.creator()
    ).call("PATCH", "/notifications/preferences", { quietHours });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining("timezone")]);
  });
});

describe("the mail provider", () => {
  const health = async () => (await rig.app.request("GET", "/health/channels")).body;

  it("that refuses our key shows in health, and costs messages no attempts", async () => {
    const maker = await rig.creator("email");
    rig.providers.resend.fail(resendError(403, "invalid_api_key", "API key is invalid"));
    await maker.tip();
    for (let hours = 0; hours < 12; hours++) await after(6 * HOUR);
    expect(await health()).toMatchObject({
      status: "degraded",
      channels: [{ status: "ok" }, { channel: "email", status: "blocked" }, { status: "ok" }],
    });

    rig.providers.resend.recover();
    await after(HOUR);
    expect(subjects(maker)).toEqual([ONE_TIP]);
    expect((await health()).status).toBe("ok");
  });

  it("whose quota is spent shows in health, until mail goes again", async () => {
    const maker = await rig.creator("email");
    rig.providers.resend.fail(resendError(429, "monthly_quota_exceeded", "Over quota"), 1);
    await maker.tip();
    const [dispatcher] = rig.app.jobs("email");
    await dispatcher.runOnce(never);
    await dispatcher.finish();
    expect((await health()).channels[1].problem).toContain("monthly_quota_exceeded");
    await after(61 * MINUTE);
    expect(subjects(maker)).toEqual([ONE_TIP]);
    expect((await health()).status).toBe("ok");
  });

  it("that asks for a pause is left alone that long", async () => {
    const [first, second] = [await rig.creator("email"), await rig.creator("email")];
    const tooMany = resendError(429, "rate_limit_exceeded", "Too many requests");
    rig.providers.resend.fail({ ...tooMany, headers: { "retry-after": "120" } }, 1);
    await first.tip();
    await rig.settle();
    await second.tip();
    const [dispatcher] = rig.app.jobs("email");
    await dispatcher.runOnce(never);
    await dispatcher.finish();
    expect(rig.providers.mails).toEqual([]);
    await after(3 * MINUTE);
    expect(rig.providers.mails).toHaveLength(2);
  });

  it("that hangs holds up no webhook", async () => {
    const maker = await rig.creator("email");
    const receiver = await startReceiver();
    await rig.app.addWebhook(maker, receiver.url);
    rig.providers.resend.fail("hang");
    await maker.tip(2);
    for (const dispatcher of rig.app.jobs("dispatcher").toReversed())
      await dispatcher.runOnce(never);
    await receiver.waitFor(2);
    expect(maker.mails()).toEqual([]);
    rig.providers.resend.recover();
    await rig.settle();
    expect(maker.mails()).toHaveLength(2);
  });
});

it("texts others while one number waits for the operator to enable its country", async () => {
  const [abroad, local] = [await rig.creator("sms"), await rig.creator("sms")];
  rig.providers.twilio.fail(twilioError(400, 21408, "Not enabled for the region"), 1);
  for (const maker of [abroad, local]) {
    await maker.tip();
    await rig.settle();
  }
  expect([abroad.texts().length, local.texts().length]).toEqual([0, 1]);
  await after(2 * MINUTE);
  expect(abroad.texts()).toHaveLength(1);
});

it("pauses a webhook that has only failed for five days, and mails its owner", async () => {
  const maker = await rig.creator("email");
  const tipsOff = { trigger: "tip.received", enabled: true, channels: ["webhook"] };
  await maker.prefer({ frequency: "weekly", triggerPreferences: [tipsOff] });
  const receiver = await startReceiver((_request, response) => response.writeHead(500).end());
  await rig.app.addWebhook(maker, receiver.url);
  const enabled = async () => (await maker.call("GET", "/webhooks")).body.webhooks[0].enabled;
  for (let days = 0; days <= 5; days++) {
    expect(await enabled()).toBe(true);
    await maker.tip();
    await after(DAY + MINUTE);
  }
  expect(await enabled()).toBe(false);
  expect(subjects(maker)).toEqual([
    "One of your webhooks is failing",
    "One of your webhooks was paused",
  ]);
});

it("sends Discord a readable alert that mentions nobody", async () => {
  const maker = await rig.creator();
  const receiver = await startReceiver((_request, response) => response.writeHead(204).end());
  const { id } = await rig.app.addWebhook(maker, receiver.url, { format: "discord" });
  await maker.tip(1, { message: "Hello @everyone" });
  await rig.settle();
  await maker.call("POST", `/webhooks/${id}/ping`);
  const [tip, ping] = receiver.requests.map(({ body }) => JSON.parse(body));
  expect(tip).toMatchObject({ allowed_mentions: { parse: [] }, embeds: [{ title: ONE_TIP }] });
  expect(tip.embeds[0].description).toContain("Hello @\u200beveryone");
  expect(ping.embeds[0].title).toBe("A test from Ledgerbell");
});
