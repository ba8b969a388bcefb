import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";
import { expect, it, onTestFinished } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { createMailer } from "../../src/delivery/channels/email/mailer.ts";
import { HOSTILE } from "../support/hostile.ts";

const to = "ada.lovelace@example.com";
const letter = { to, notice: { subject: "Olá ☕", paragraphs: ["2.50 USDC"] }, key: "key-1" };
const BLOCKED = { kind: "blocked", afterMs: 60_000 };
const UNVERIFIED =
  "Message rejected: Email address is not verified. The following identities failed the check:";
const failed = (reason) => ({ kind: "failed", reason });

/** A handler that answers its first call with this reply, and accepts from then on. */
function refusingOnce(responseCode, text) {
  const errors = [Object.assign(new Error(text), { responseCode })];
  return (subject, _session, done) => {
    subject.resume?.();
    done(errors.pop());
  };
}

async function start(options = {}, { login = "", query = "", ...settings } = {}) {
  const mails = [];
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    logger: false,
    onAuth: ({ username, password }, _session, done) =>
      password === "p@ss/word" ? done(null, { user: username }) : done(new Error("No")),
    async onData(stream, { id, envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      const mail = await PostalMime.parse(await buffer(stream));
      mails.push({ ...mail, recipients, connection: id, secure, smtpUtf8: envelope.smtpUtf8 });
      done();
    },
    ...options,
  }).on("error", () => undefined);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const SMTP_URL = `smtp://${login}127.0.0.1:${server.server.address().port}${query}`;
  const EMAIL_FROM = "Bell, Inc. <bell@bell.example>";
  const mailer = await createMailer(readSettings({ SMTP_URL, EMAIL_FROM, ...settings }));
  const stop = () => new Promise((resolve) => server.close(resolve));
  onTestFinished(() => mailer.close().then(stop));
  return { mailer, mails, stop };
}

it("sends both parts and the one-click headers", async () => {
  const { mailer, mails } = await start();
  const unsubscribeUrl = `https://app.example/unsubscribe/${"t".repeat(200)}`;
  expect((await mailer.send({ ...letter, unsubscribeUrl })).verdict).toEqual({ kind: "delivered" });

  expect(mails).toMatchObject([
    {
      from: { name: "Bell, Inc.", address: "bell@bell.example" },
      recipients: [to],
      subject: "Olá ☕",
      text: expect.stringContaining("2.50 USDC"),
      html: expect.stringContaining("2.50 USDC"),
    },
  ]);
  expect(Object.fromEntries(mails[0].headers.map(({ key, value }) => [key, value]))).toMatchObject({
    "list-unsubscribe": `<${unsubscribeUrl}>`,
    "list-unsubscribe-post": "List-Unsubscribe=One-Click",
  });
});

it("sends to an address with an accent as it is, under SMTPUTF8", async () => {
  const { mailer, mails } = await start();
  await mailer.send({ ...letter, to: "josé@example.com" });
  expect(mails).toMatchObject([
    { recipients: ["josé@example.com"], to: [{ address: "josé@example.com" }], smtpUtf8: true },
  ]);
});

it("keeps one connection, and one Message-ID for each key", async () => {
  const { mailer, mails } = await start({}, { PROVIDER_CONCURRENCY: "1" });
  for (const key of ["a", "a", "b"]) await mailer.send({ ...letter, key });
  const [first, again, other] = mails.map(({ messageId }) => messageId);
  expect(first).toMatch(/^<\w+@bell\.example>$/);
  expect(again).toBe(first);
  expect(other).not.toBe(first);
  expect(new Set(mails.map(({ connection }) => connection)).size).toBe(1);
});

it("lets no subject add a header or a recipient", async () => {
  const { mailer, mails } = await start();
  await mailer.send(letter);
  await mailer.send({ ...letter, notice: { subject: HOSTILE, paragraphs: ["\r\n.\r\nQUIT"] } });
  const [tame, hostile] = mails;
  expect(hostile.headers.map(({ key }) => key)).toEqual(tame.headers.map(({ key }) => key));
  expect(hostile).toMatchObject({ recipients: [to], text: expect.stringContaining(".\nQUIT") });
});

it("retries a 452, and delivers at the later 250", async () => {
  const { mailer, mails } = await start({ onRcptTo: refusingOnce(452, "Mailbox full") });
  expect(await mailer.send(letter)).toMatchObject({ verdict: { kind: "retry" }, statusCode: 452 });
  expect(await mailer.send(letter)).toMatchObject({ verdict: { kind: "delivered" } });
  expect(mails).toHaveLength(1);
});

it.each([
  ["onRcptTo", 550, `<${to}>: Ada.Lovelace... User unknown`, failed("invalid_recipient")],
  ["onRcptTo", 554, `<${to}>: Relay access denied`, BLOCKED],
  ["onMailFrom", 553, "Not your address", BLOCKED],
  ["onMailFrom", 530, "Authentication required", BLOCKED],
  ["onMailFrom", 421, "Try later", { kind: "retry" }],
  ["onData", 554, `Spam for ${to}`, failed("permanent_error")],
  ["onData", 554, `${UNVERIFIED} bell@bell.example`, BLOCKED],
  ["onData", 554, `${UNVERIFIED} ${to}`, { kind: "set-aside" }],
  ["onData", 554, "Access denied: User is not authorized to perform ses:SendRawEmail", BLOCKED],
  ["onData", 554, "Message rejected: Sending paused for this account.", BLOCKED],
  ["onData", 550, "The from address does not match a verified Sender Identity.", BLOCKED],
  ["onData", 554, "5.2.252 SendAsDenied; not allowed to send as bell@bell.example", BLOCKED],
  ["onData", 550, "5.4.5 Daily user sending limit exceeded.", BLOCKED],
  ["onData", 550, "5.7.26 Unauthenticated email is not accepted", { kind: "set-aside" }],
  ["onRcptTo", 454, `4.7.1 <${to}>: Relay access denied`, BLOCKED],
  ["onRcptTo", 550, "Sender verify failed", BLOCKED],
  ["onRcptTo", 550, "5.7.1 Unable to relay", BLOCKED],
  ["onRcptTo", 550, "5.4.1 Recipient address rejected: Access denied", failed("invalid_recipient")],
  ["onRcptTo", 550, "5.2.2 Mailbox quota exceeded", failed("invalid_recipient")],
  ["onRcptTo", 550, "<sendasdenied@example.com>: User unknown", failed("invalid_recipient")],
])("sorts %s %i, and repeats no address", async (step, statusCode, text, verdict) => {
  const { mailer } = await start({ [step]: refusingOnce(statusCode, text) });
  const outcome = await mailer.send(letter);
  expect(outcome).toMatchObject({ verdict, statusCode });
  expect(outcome.response).not.toMatch(/lovelace/i);
});

const login = "bell:p%40ss%2Fword@";
const withTls = { disabledCommands: [] };

it("logs in over TLS", async () => {
  const { mailer, mails } = await start(withTls, { login, query: "?tls.rejectUnauthorized=false" });
  await mailer.send(letter);
  expect(mails).toMatchObject([{ secure: true }]);
});

it("sends a password in the clear only when the URL allows it", async () => {
  const { mailer } = await start({}, { login, query: "?requireTLS=false" });
  expect((await mailer.send(letter)).verdict).toEqual({ kind: "delivered" });
});

it.each([
  ["a server without TLS", {}, { login }, "TLS"],
  ["no TLS where the URL asks for it", {}, { login, query: "?requireTLS=true" }, "TLS"],
  ["a certificate that nobody vouches for", withTls, { login }, "TLS"],
  ["a wrong password", {}, { login: "bell:wrong@", query: "?requireTLS=false" }, "password"],
])("tells the operator of %s", async (_case, options, url, advice) => {
  const { mailer } = await start(options, url);
  const { verdict, response } = await mailer.send(letter);
  expect(verdict).toEqual(BLOCKED);
  expect(response).toMatch(new RegExp(`^Check [^.]*${advice}`));
});

it("retries when the server is down", async () => {
  const { mailer, stop } = await start();
  await stop();
  expect(await mailer.send(letter)).toMatchObject({ verdict: { kind: "retry" }, statusCode: null });
});

it("gives up at the deadline, also while waiting for a connection", async () => {
  const settings = { PROVIDER_TIMEOUT_MS: "100", PROVIDER_CONCURRENCY: "1" };
  const { mailer } = await start({ onRcptTo: () => undefined }, settings);
  const outcomes = await Promise.all([mailer.send(letter), mailer.send(letter)]);
  const response = "The mail server did not answer within 100 ms.";
  expect(outcomes).toMatchObject(Array(2).fill({ verdict: { kind: "retry" }, response }));
});
