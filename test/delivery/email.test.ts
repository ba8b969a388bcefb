import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { emailAddress } from "../../src/delivery/channels/email/fields.ts";
import { createMailer, emailChannel } from "../../src/delivery/channels/email/mailer.ts";
import { resendError, startProviders } from "../support/providers.ts";

const to = "ada.lovelace@example.com";
const notice = { subject: "You got a tip", paragraphs: ["2.50 USDC"] };
const letter = (more = {}) => ({ to, notice, key: crypto.randomUUID(), ...more });
const failed = (reason) => ({ kind: "failed", reason });

let providers;
beforeAll(async () => void (providers = await startProviders()));
beforeEach(() => providers.reset());
afterAll(() => providers.close());

const mailerWith = (settings = {}) =>
  createMailer(readSettings({ ...providers.settings, ...settings }));

describe("mail through Resend", () => {
  it("has both parts, and the one-click headers when it has an unsubscribe URL", async () => {
    const mailer = await mailerWith();
    const outcome = await mailer.send(letter({ unsubscribeUrl: "https://app.example/u/1" }));
    await mailer.send(letter());

    const [notification, confirmation] = providers.mails;
    expect(outcome).toEqual({
      verdict: { kind: "delivered" },
      statusCode: 200,
      response: `Resend accepted ${notification.id}.`,
    });
    expect(notification).toMatchObject({
      from: providers.settings.EMAIL_FROM,
      to,
      subject: notice.subject,
      text: expect.stringContaining("2.50 USDC"),
      html: expect.stringContaining("2.50 USDC"),
      headers: {
        "List-Unsubscribe": "<https://app.example/u/1>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
      },
    });
    expect(confirmation.headers).toEqual({ "Auto-Submitted": "auto-generated" });
  });

  it("goes once when an answer is lost, and once more for each other message", async () => {
    const content = { noticeOf: () => notice, unsubscribeUrl: () => "https://app.example/u/1" };
    const channel = emailChannel(await mailerWith(), content);
    const message = { product: "p", eventId: "1", eventType: "t", recipient: "G", address: to };

    providers.resend.fail("lose-answer", 1);
    expect((await channel.send(message)).verdict).toEqual({ kind: "retry" });
    expect((await channel.send(message)).verdict).toEqual({ kind: "delivered" });
    expect(providers.mails).toHaveLength(1);

    for (const [name, value] of Object.entries(message)) {
      await channel.send({ ...message, [name]: `x${value}` });
    }
    expect(providers.mails).toHaveLength(6);
  });

  it.each([
    [500, "internal_server_error", { kind: "retry" }],
    [503, "a_new_name", { kind: "retry" }],
    [409, "concurrent_idempotent_requests", { kind: "retry" }],
    [429, "rate_limit_exceeded", { kind: "throttled", afterMs: 1000 }],
    [429, "daily_quota_exceeded", { kind: "throttled", afterMs: 3_600_000 }],
    [400, "validation_error", failed("permanent_error")],
    [409, "invalid_idempotent_request", failed("permanent_error")],
    [422, "invalid_parameter", failed("permanent_error")],
    [401, "restricted_api_key", { kind: "blocked", afterMs: 60_000 }],
    [403, "validation_error", { kind: "blocked", afterMs: 60_000 }],
    [404, "not_found", { kind: "blocked", afterMs: 60_000 }],
    [405, "method_not_allowed", { kind: "blocked", afterMs: 60_000 }],
    [422, "invalid_from_address", { kind: "blocked", afterMs: 60_000 }],
    [422, "invalid_access", { kind: "blocked", afterMs: 60_000 }],
    [422, "invalid_region", { kind: "blocked", afterMs: 60_000 }],
    [451, "security_error", { kind: "blocked", afterMs: 60_000 }],
  ])("sorts %i %s, and repeats no address", async (statusCode, name, verdict) => {
    const quoting = `Not to <${to.toUpperCase()}>, only to (owner@example.com).`;
    providers.resend.fail(resendError(statusCode, name, quoting));
    const outcome = await (await mailerWith()).send(letter());
    expect(outcome).toMatchObject({ verdict, statusCode });
    expect(outcome.response).toContain(`${name}: Not to <[address]>, only to ([address]`);
  });

  it("blames the recipient only when Resend does", async () => {
    providers.resend.fail(resendError(422, "validation_error", "Invalid `to` field."));
    const { verdict } = await (await mailerWith()).send(letter());
    expect(verdict).toEqual(failed("invalid_recipient"));
  });

  it.each([
    ["RESEND_API_KEY", "re_wrong"],
    ["EMAIL_FROM", "bell@unverified.test"],
    ["EMAIL_FROM", "josé@ledgerbell.test"],
  ])("tells the operator to fix %s when it is %s", async (name, value) => {
    const outcome = await (await mailerWith({ [name]: value })).send(letter());
    expect(outcome.verdict.kind).toBe("blocked");
    expect(outcome.response.split(".")[0]).toContain(name);
  });

  it("is sent again, not refused, when it changed after a lost answer", async () => {
    providers.resend.fail("lose-answer", 1);
    await (await mailerWith()).send(letter({ key: "same" }));
    const outcome = await (await mailerWith({ APP_NAME: "Renamed" })).send(letter({ key: "same" }));
    expect(outcome.verdict).toEqual({ kind: "delivered" });
  });

  it.each([
    [502, "<h1>Bad gateway</h1>", {}, { kind: "retry" }],
    [503, { error: "busy" }, { "retry-after": "9" }, { kind: "retry", afterMs: 9000 }],
    [429, "Slow down", { "retry-after": "7" }, { kind: "throttled", afterMs: 7000 }],
    [200, {}, {}, { kind: "retry" }],
  ])("does not count a gateway's %i as sent", async (status, body, headers, verdict) => {
    providers.resend.fail({ status, body, headers });
    expect((await (await mailerWith()).send(letter())).verdict).toEqual(verdict);
  });

  it("gives up on an answer at the deadline", async () => {
    providers.resend.fail("hang");
    expect(await (await mailerWith({ PROVIDER_TIMEOUT_MS: "50" })).send(letter())).toEqual({
      verdict: { kind: "retry" },
      statusCode: null,
      response: "Resend did not answer within 50 ms.",
    });
  });

  it("paces a burst so that it meets no 429", async () => {
    const own = await startProviders();
    onTestFinished(own.close);
    own.resend.requestsPerSecond = 3;
    const mailer = await mailerWith(own.settings);
    await Promise.all(Array.from({ length: 7 }, () => mailer.send(letter())));
    expect([own.mails.length, own.resend.requests]).toEqual([7, 7]);
  });

  it("asks nothing more while the headers say that nothing is left", async () => {
    const headers = { "ratelimit-limit": "5", "ratelimit-remaining": "0", "ratelimit-reset": "60" };
    providers.resend.fail({ status: 200, body: { id: "1" }, headers }, 1);
    const mailer = await mailerWith();
    await mailer.send(letter());
    const { verdict } = await mailer.send(letter());
    expect(verdict).toEqual({ kind: "throttled", afterMs: expect.closeTo(60_000, -5) });
    expect(providers.resend.requests).toBe(1);
  });

  it("prints nothing, even when the SDK is asked to", async () => {
    vi.stubEnv("RESEND_DEBUG", "true");
    const printed = vi.spyOn(console, "error");
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
    await (await mailerWith({ RESEND_API_KEY: "re_wrong" })).send(letter());
    expect(printed).not.toHaveBeenCalled();
  });

  it("is not sent to a list of addresses", async () => {
    const { verdict } = await (await mailerWith()).send(letter({ to: `${to}, eve@example.com` }));
    expect(verdict).toEqual(failed("invalid_recipient"));
    expect(providers.resend.requests).toBe(0);
  });
});

describe("the settings for mail", () => {
  const EMAIL_FROM = "bell@example.com";

  it("leave mail off without a route", async () => {
    expect(await createMailer(readSettings({ EMAIL_FROM }))).toBeUndefined();
  });

  it("take the sender under its other name", () => {
    const settings = readSettings({ RESEND_API_KEY: "re_1", RESEND_FROM_EMAIL: EMAIL_FROM });
    expect(settings.EMAIL_FROM).toBe(EMAIL_FROM);
  });

  it.each([
    [{ RESEND_API_KEY: "re_1" }, "EMAIL_FROM is required"],
    [{ SMTP_URL: "smtp://mail.example" }, "EMAIL_FROM is required"],
    [{ EMAIL_FROM, RESEND_API_KEY: "re_1", SMTP_URL: "smtp://mail.example" }, "set only one"],
    [{ EMAIL_FROM, SMTP_URL: "mail.example:587" }, "SMTP_URL must be an smtp://"],
    [{ EMAIL_FROM, SMTP_URL: "smtp://me:12/34@mail.example" }, "percent-encoded"],
    [{ EMAIL_FROM: "Bell" }, "EMAIL_FROM must be an address"],
    [{ EMAIL_FROM: "Bell\r\nBcc: x <a@example.com>" }, "EMAIL_FROM must be an address"],
  ])("stop the start at %j", (environment, problem) => {
    expect(() => readSettings(environment)).toThrow(problem);
  });
});

describe("an email address", () => {
  it.each([
    ["  Ada.Lovelace+tips@Example.COM\n", "ada.lovelace+tips@example.com"],
    ["o'brien@mail.example.co.uk", "o'brien@mail.example.co.uk"],
    ["José@example.com", "josé@example.com"],
    ["jose\u0301@example.com", "josé@example.com"],
    ["用户@example.com", "用户@example.com"],
    ["ada@München.example", "ada@xn--mnchen-3ya.example"],
  ])("reads %j", (typed, address) => {
    expect(emailAddress.parse(typed)).toBe(address);
  });

  it.each([
    "",
    "ada",
    "ada@localhost",
    "ada@example.",
    "ada@192.0.2.10",
    "a..b@example.com",
    "a b@example.com",
    "a\u0000@example.com",
    "a@example.com,b@example.com",
    "a,b@example.com",
    "Ada <a@example.com>",
    "a@example.com\r\nBcc: b@example.com",
    "a\u202e@example.com",
    "a\u00a0b@example.com",
    `${"a".repeat(65)}@example.com`,
    `${"é".repeat(33)}@example.com`,
    `a@${"b.".repeat(130)}com`,
  ])("refuses %j", (typed) => {
    expect(emailAddress.safeParse(typed).error.issues).toHaveLength(1);
  });
});
