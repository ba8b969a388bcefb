import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { resendError, twilioError } from "../support/providers.ts";
import { alertsRig, linkIn } from "./alerts-rig.ts";

const rig = alertsRig({ SMS_CONFIRMATIONS_PER_DAY: "5" });
const browser = { accept: "text/html,*/*" };

const open = (method, link: URL, headers = {}) =>
  rig.app.request(method, link.pathname + link.search, { root: true, headers });

describe("an email address", () => {
  it("gets nothing but its link until that is opened, which works once", async () => {
    const maker = await rig.creator();
    const typed = `  ${maker.email.toUpperCase()} `;
    const { body } = await maker.call("PATCH", "/creators/me", { email: typed });
    expect(body.creator).toMatchObject({ email: maker.email, emailVerifiedAt: null });
    await maker.tip();
    await rig.settle();
    expect(maker.mails().map(({ subject }) => subject)).toEqual([
      "Confirm your Ledgerbell notification email",
    ]);

    const link = linkIn(maker.mails()[0]);
    expect((await open("POST", link)).body).toEqual({ verified: true });
    expect((await open("POST", link)).body.error.code).toBe("INVALID_EMAIL_VERIFICATION_TOKEN");
    expect((await maker.call("GET", "/auth/me")).body.user.emailVerifiedAt).not.toBeNull();
    await maker.tip(1, { amount: 50_000n, message: "Thank you" });
    await rig.settle();
    expect(maker.mails()).toHaveLength(2);
    expect(maker.mails()[1].subject).toBe("💸 You received $0.005 USDC on Ledgerbell!");
    expect(maker.mails()[1].text).toContain("Thank you");
  });

  it("is not confirmed by a scanner that only loads the page", async () => {
    const maker = await rig.creator();
    await maker.call("PATCH", "/creators/me", { email: maker.email });
    const link = linkIn(maker.mails()[0]);
    const verifiedAt = async () =>
      (await maker.call("GET", "/creators/me")).body.creator.emailVerifiedAt;
    for (const headers of [browser, { accept: "*/*" }, { accept: "application/json" }, {}]) {
      expect((await open("GET", link, headers)).text).toContain("<button>");
    }
    await open("HEAD", link);
    expect(await verifiedAt()).toBeNull();
    expect((await open("POST", link, browser)).status).toBe(200);
    expect(await verifiedAt()).not.toBeNull();
  });

  it("is confirmed by a GET of Novatip's route, which no mail names", async () => {
    const maker = await rig.creator();
    await maker.call("PATCH", "/creators/me", { email: maker.email });
    expect(JSON.stringify(maker.mails())).not.toContain("/email/verify");
    const path = `/creators/email/verify${linkIn(maker.mails()[0]).search}`;
    expect((await rig.app.request("GET", path, { headers: browser })).text).toContain("<button>");
    expect((await rig.app.request("GET", path)).body).toEqual({ verified: true });
  });

  it("with an accent is taken, and Resend's refusal of it is explained", async () => {
    const maker = await rig.creator();
    const { status, body } = await maker.call("PATCH", "/creators/me", {
      email: "josé@example.com",
    });
    expect([status, rig.providers.resend.requests]).toEqual([502, 1]);
    expect(body.error.message).toContain("accents");
  });

  it("has a link that ends after a day or with the address, and is no session", async () => {
    const maker = await rig.creator();
    await maker.call("PATCH", "/creators/me", { email: "first@mail.example" });
    await maker.call("PATCH", "/creators/me", { email: maker.email });
    const [replaced, current] = rig.providers.mails.map(linkIn);
    const token = current.searchParams.get("token");
    expect((await rig.app.request("GET", "/auth/me", { token })).status).toBe(401);
    expect((await open("POST", replaced)).status).toBe(400);
    rig.app.clock.advance(DAY + MINUTE);
    expect((await open("POST", current)).status).toBe(400);
  });

  it("stays as it was when the confirmation of a new one cannot be sent", async () => {
    const maker = await rig.creator("email");
    rig.providers.resend.fail(resendError(500, "application_error", "Down"));
    const changes = { email: "new@mail.example", bio: "New" };
    const { status, body } = await maker.call("PATCH", "/creators/me", changes);
    expect([status, body.error.code]).toEqual([502, "EMAIL_DELIVERY_FAILED"]);
    expect((await maker.call("GET", "/creators/me")).body.creator).toMatchObject({
      email: maker.email,
      emailVerifiedAt: expect.any(String),
      bio: null,
    });
  });

  it("shows in health when the provider refuses our key for its confirmation", async () => {
    const maker = await rig.creator();
    const enter = () => maker.call("PATCH", "/creators/me", { email: maker.email });
    const health = async () => (await maker.call("GET", "/health/channels")).body.channels[1];
    rig.providers.resend.fail(resendError(403, "invalid_api_key", "API key is invalid"), 1);
    await enter();
    expect((await health()).problem).toContain("RESEND_API_KEY");
    await enter();
    expect(await health()).toEqual({ channel: "email", status: "ok" });
  });

  it("cannot be flooded, from however many wallets and in however many spellings", async () => {
    const statuses = [];
    for (const email of ["vic@x.example", "v.ic@x.example", "vic+1@x.example", "Vic+2@x.example"]) {
      statuses.push((await (await rig.creator()).call("PATCH", "/creators/me", { email })).status);
    }
    expect(statuses).toEqual([200, 200, 200, 429]);
    expect(rig.providers.mails).toHaveLength(3);
  });

  it("is refused where no mail is set up", async () => {
    const app = await startApp();
    onTestFinished(() => app.close());
    const { token } = await app.signIn();
    const body = { email: "a@mail.example" };
    const answer = await app.request("PATCH", "/creators/me", { token, body });
    expect([answer.status, answer.body.error.code]).toEqual([503, "EMAIL_DELIVERY_UNAVAILABLE"]);
  });
});

describe("a new address and number", () => {
  const change = (maker, n) =>
    maker.call("PATCH", "/creators/me", { email: `new${n}@mail.example`, phone: `+141555590${n}` });
  const digestsTo = () => [
    ...rig.providers.mails.filter(({ subject }) => subject.includes("2 tips")).map(({ to }) => to),
    ...rig.providers.texts.filter(({ body }) => body.includes("2 tips")).map(({ to }) => to),
  ];

  async function withDigestPending() {
    const maker = await rig.creator("email", "sms");
    await maker.prefer({ frequency: "daily" });
    await maker.tip(2);
    await rig.settle();
    return maker;
  }

  async function sendDigests() {
    rig.app.clock.advance(DAY);
    await rig.settle();
  }

  it("leave the confirmed ones in use, with their digest, until they are confirmed", async () => {
    const maker = await withDigestPending();
    await change(maker, 10);
    expect((await change(maker, 11)).body.creator).toMatchObject({
      email: "new11@mail.example",
      emailVerifiedAt: null,
      confirmedEmail: maker.email,
      phone: "+14155559011",
      phoneVerifiedAt: null,
      confirmedPhone: maker.phone,
    });
    expect((await maker.call("GET", "/auth/me")).body.user.emailVerifiedAt).toBeNull();
    await sendDigests();
    expect(digestsTo()).toEqual([maker.email, maker.phone]);
  });

  it("take over the digest once they are confirmed", async () => {
    const maker = await withDigestPending();
    await change(maker, 12);
    await open("POST", linkIn(rig.providers.mails.at(-1)));
    const code = rig.providers.texts.at(-1).body.slice(0, 6);
    await maker.call("POST", "/creators/phone/verify", { code });
    await sendDigests();
    expect(digestsTo()).toEqual(["new12@mail.example", "+14155559012"]);

    await maker.prefer({ frequency: "realtime" });
    await maker.tip();
    await rig.settle();
    expect([maker.mails(), maker.texts()]).toEqual([[], []]);
  });

  it("are withdrawn by entering the confirmed ones again, and null removes both", async () => {
    const maker = await withDigestPending();
    await change(maker, 13);
    const { body } = await maker.call("PATCH", "/creators/me", { email: maker.email, phone: null });
    expect(body.creator).toMatchObject({
      email: maker.email,
      emailVerifiedAt: expect.any(String),
      phone: null,
      confirmedPhone: null,
    });
    expect((await open("POST", linkIn(rig.providers.mails.at(-1)))).status).toBe(400);
    await sendDigests();
    expect(digestsTo()).toEqual([maker.email]);
  });

  it("do not undo an unsubscribe", async () => {
    const maker = await rig.creator("email");
    await maker.tip();
    await rig.settle();
    await open("POST", linkIn(maker.mails()[0]));
    await change(maker, 14);
    await maker.tip();
    await rig.settle();
    expect(maker.mails()).toHaveLength(1);
  });
});

describe("the unsubscribe link", () => {
  it.each([
    ["application/x-www-form-urlencoded", "List-Unsubscribe=One-Click"],
    [
      "multipart/form-data; boundary=b",
      '--b\r\nContent-Disposition: form-data; name="List-Unsubscribe"\r\n\r\nOne-Click\r\n--b--',
    ],
  ])("asks on GET, and stops email alone on a POST of %s", async (type, payload) => {
    const maker = await rig.creator("email", "sms");
    await maker.tip();
    await rig.settle();
    const [{ headers, text }] = maker.mails();
    expect(headers["List-Unsubscribe-Post"]).toBe("List-Unsubscribe=One-Click");
    const link = new URL(headers["List-Unsubscribe"].slice(1, -1));
    expect(text).toContain(link.href);

    expect((await open("GET", link, browser)).text).toContain("<button>");
    await maker.tip();
    await rig.settle();
    expect(maker.mails()).toHaveLength(2);

    await maker.tip();
    const click = { method: "POST", url: link.href, headers: { "content-type": type }, payload };
    expect((await rig.app.server.inject(click)).statusCode).toBe(200);
    expect((await rig.app.server.inject(click)).statusCode).toBe(200);
    await rig.settle();
    expect([maker.mails().length, maker.texts().length]).toEqual([2, 3]);
    expect((await open("POST", new URL(`${link.href}x`))).status).toBe(400);
  });
});

describe("a phone number", () => {
  it("is confirmed by its code, typed in any way, and only then gets tips", async () => {
    const maker = await rig.creator();
    const { body } = await maker.call("PATCH", "/creators/me", { phone: "+1 (415) 555-9100" });
    expect(body.creator).toMatchObject({ phone: "+14155559100", phoneVerifiedAt: null });
    await maker.tip();
    await rig.settle();
    const [text, ...others] = rig.providers.texts;
    expect(others).toEqual([]);

    const code = `${text.body.slice(0, 3)} ${text.body.slice(3, 6)}`;
    expect((await maker.call("POST", "/creators/phone/verify", { code })).status).toBe(200);
    await maker.tip();
    await rig.settle();
    expect(rig.providers.texts[1].body).toMatch(/^Ledgerbell: you received \$1\.00 USDC from G/);
  });

  it("takes five guesses an hour, and no old code", async () => {
    const maker = await rig.creator();
    await maker.call("PATCH", "/creators/me", { phone: maker.phone });
    const code = maker.texts()[0].body.slice(0, 6);
    rig.app.clock.advance(21 * MINUTE);
    const statuses = [];
    for (let tries = 0; tries < 6; tries++) {
      statuses.push((await maker.call("POST", "/creators/phone/verify", { code })).status);
    }
    expect(statuses).toEqual([400, 400, 400, 400, 400, 429]);
  });

  it("costs the operator no more than the day's codes", async () => {
    for (let n = 0; n < 7; n++) {
      const maker = await rig.creator();
      await maker.call("PATCH", "/creators/me", { phone: maker.phone });
    }
    expect(rig.providers.texts).toHaveLength(5);
  });
});

it("keeps addresses and numbers out of every table and the log, when providers repeat them", async () => {
  const maker = await rig.creator("email", "sms");
  rig.providers.resend.fail(resendError(422, "invalid_parameter", `Bad to: ${maker.email}`));
  rig.providers.twilio.fail(twilioError(400, 21211, `Invalid 'To': ${maker.phone}`));
  await maker.tip();
  await rig.settle();

  const tables = await sql`select tablename from pg_tables where schemaname = 'public'`.execute(
    rig.app.db,
  );
  let dump = JSON.stringify(rig.app.logLines);
  for (const { tablename } of tables.rows) {
    const { rows } = await sql`select t::text from ${sql.table(tablename)} t`.execute(rig.app.db);
    dump += JSON.stringify(rows);
  }
  expect(dump).toContain("Bad to");
  expect(dump).not.toContain("mail.example");
  expect(dump).not.toContain(maker.phone.slice(2));
});
