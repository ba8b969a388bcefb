import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { phoneNumber } from "../../src/delivery/channels/sms/fields.ts";
import { createTexter, smsChannel } from "../../src/delivery/channels/sms/texter.ts";
import { startProviders, twilioError } from "../support/providers.ts";

const to = "+14155550100";
const notice = { subject: "Olá & 1+1=2 ☕", paragraphs: [] };
const BLOCKED = { kind: "blocked", afterMs: 60_000 };
const failed = (reason) => ({ kind: "failed", reason });

let providers;
beforeAll(async () => void (providers = await startProviders()));
beforeEach(() => providers.reset());
afterAll(() => providers.close());

async function send(settings = {}, address = to) {
  const texter = await createTexter(readSettings({ ...providers.settings, ...settings }));
  const channel = smsChannel(texter, { noticeOf: () => notice });
  onTestFinished(channel.close);
  return channel.send({ address });
}

describe("a text through Twilio", () => {
  it("arrives as it was written", async () => {
    const outcome = await send({ TWILIO_FROM_NUMBER: "+1 (500) 555-0006" });
    expect(providers.texts).toMatchObject([{ from: "+15005550006", to, body: notice.subject }]);
    expect(outcome).toEqual({
      verdict: { kind: "delivered" },
      statusCode: 201,
      response: `Twilio accepted ${providers.texts[0].sid}.`,
    });
  });

  it("can come from a Messaging Service", async () => {
    const from = `MG${"a".repeat(32)}`;
    await send({ TWILIO_FROM_NUMBER: from });
    expect(providers.texts).toMatchObject([{ from }]);
  });

  it.each([
    [400, 21211, failed("invalid_recipient")],
    [400, 21610, failed("invalid_recipient")],
    [400, 21612, failed("invalid_recipient")],
    [400, 21614, failed("invalid_recipient")],
    [400, 21617, failed("permanent_error")],
    [400, 21266, failed("invalid_recipient")],
    [400, 21635, failed("invalid_recipient")],
    ...[21212, 21267, 21472, 21606, 21657, 21659, 21660, 21661, 21663, 21701, 21704, 30002].map(
      (code) => [400, code, BLOCKED],
    ),
    [400, 21703, { kind: "set-aside" }],
    [429, 63038, { kind: "throttled", afterMs: 3_600_000 }],
    [400, 21408, { kind: "set-aside" }],
    [400, 21608, { kind: "set-aside" }],
    [404, 20404, BLOCKED],
    [429, 20429, { kind: "throttled", afterMs: 1000 }],
    [400, 21611, { kind: "throttled", afterMs: 60_000 }],
    [500, 20500, { kind: "retry" }],
  ])("sorts %i %i, and repeats no number", async (statusCode, code, verdict) => {
    providers.twilio.fail(twilioError(statusCode, code, `${to}, (415) 555-0100, +1415555XXXX.`));
    const outcome = await send();
    expect(outcome).toMatchObject({ verdict, statusCode });
    expect(outcome.response).toContain(`${code}: [number], [number], [number].`);
  });

  it("waits for the operator on a code that we do not know, if it blames the sender", async () => {
    providers.twilio.fail(twilioError(400, 21999, "The 'From' number needs a permit"));
    expect((await send()).verdict.kind).toBe("set-aside");
  });

  it("holds up no other text when a short code cannot reach one country", async () => {
    providers.twilio.fail(twilioError(400, 21659, "Short Code country mismatch"));
    expect((await send({ TWILIO_FROM_NUMBER: "55501" })).verdict.kind).toBe("set-aside");
  });

  it.each([
    ["TWILIO_AUTH_TOKEN", "wrong"],
    ["TWILIO_FROM_NUMBER", "+15005550007"],
    ["TWILIO_FROM_NUMBER", `MG${"b".repeat(32)}`],
  ])("tells the operator to fix %s", async (name, value) => {
    expect(await send({ [name]: value })).toMatchObject({
      verdict: BLOCKED,
      response: expect.stringContaining(name),
    });
  });

  it.each([
    [502, {}, { kind: "retry" }],
    [429, { "retry-after": "7" }, { kind: "throttled", afterMs: 7000 }],
    [200, {}, { kind: "retry" }],
  ])("does not count a gateway's %i as sent", async (status, headers, verdict) => {
    providers.twilio.fail({ status, headers, body: "<h1>Gateway</h1>" });
    expect((await send()).verdict).toEqual(verdict);
  });

  it("is retried when the connection drops", async () => {
    providers.twilio.fail("lose-answer");
    expect(await send()).toMatchObject({ verdict: { kind: "retry" }, statusCode: null });
  });

  it("gives up at the deadline on an answer that trickles", async () => {
    const server = createServer((_request, response) => {
      const trickle = setInterval(() => response.write(" "), 10);
      response.on("close", () => clearInterval(trickle));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const TWILIO_BASE_URL = `http://127.0.0.1:${server.address().port}`;
    expect(await send({ TWILIO_BASE_URL, PROVIDER_TIMEOUT_MS: "100" })).toMatchObject({
      verdict: { kind: "retry" },
      response: "Twilio did not answer within 100 ms.",
    });
  });

  it("prints nothing, even when the SDK is asked to", async () => {
    vi.stubEnv("TWILIO_LOG_LEVEL", "debug");
    const spies = ["log", "warn", "error"].map((method) => vi.spyOn(console, method));
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
    expect((await send()).verdict).toEqual({ kind: "delivered" });
    expect(spies.flatMap((spy) => spy.mock.calls)).toEqual([]);
  });

  it("is not sent to what is not a number", async () => {
    expect((await send({}, "whatsapp:+14155550100")).verdict).toEqual(failed("invalid_recipient"));
    expect(providers.twilio.requests).toBe(0);
  });
});

describe("the settings for SMS", () => {
  it("leave it off when none is given", async () => {
    expect(await createTexter(readSettings({}))).toBeUndefined();
  });

  it.each(["TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN", "TWILIO_FROM_NUMBER"])(
    "stop the start without %s",
    (name) => {
      const settings = { ...providers.settings, [name]: "" };
      expect(() => readSettings(settings)).toThrow(`${name} is required with the other Twilio`);
    },
  );

  it.each([
    ["TWILIO_ACCOUNT_SID", `SK${"0".repeat(32)}`],
    ["TWILIO_FROM_NUMBER", "4155550100"],
  ])("stop the start at a bad %s", (name, value) => {
    expect(() => readSettings({ ...providers.settings, [name]: value })).toThrow(`${name} must be`);
  });
});

describe("a phone number", () => {
  it.each([
    ["+1 (415) 555-0100", to],
    [" 001.415.555.0100 ", to],
    ["\u202a+1\u00a0415\u2011555\u20110100\u202c", to],
    ["+44 (0)20 7946 0958", "+442079460958"],
  ])("reads %j", (typed, number) => {
    expect(phoneNumber.parse(typed)).toBe(number);
  });

  it.each(["", "415 555 0100", "+0415555010", "+1415", `${to} x2`, `${to},${to}`, "+1".repeat(99)])(
    "refuses %j",
    (typed) => {
      expect(phoneNumber.safeParse(typed).error.issues).toHaveLength(1);
    },
  );
});
