import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { createMailer } from "../../src/delivery/channels/email/mailer.ts";
import { createTexter } from "../../src/delivery/channels/sms/texter.ts";
import { generateSecret } from "../../src/delivery/channels/webhook/signature.ts";
import { openInbox } from "../../src/sandbox/inbox.ts";

const secret = generateSecret();
const body = '{ "event": "tip.received" }';

function signed({ standardKey = secret, novatipKey = secret, age = 0 }) {
  const time = Math.floor(Date.now() / 1000) - age;
  const digest = createHmac("sha256", novatipKey).update(`${time}.${body}`).digest("hex");
  return {
    "content-type": "application/json",
    "webhook-id": "msg_1",
    "webhook-timestamp": String(time),
    "webhook-signature": new Webhook(standardKey).sign("msg_1", new Date(time * 1000), body),
    "x-novatip-timestamp": String(time),
    "x-novatip-signature": `sha256=${digest}`,
  };
}

test.each([
  ["both signatures right", {}, 200, { standard: true, novatip: true }],
  [
    "a wrong standard one",
    { standardKey: generateSecret() },
    401,
    { standard: false, novatip: true },
  ],
  ["a wrong Novatip one", { novatipKey: "other" }, 401, { standard: true, novatip: false }],
  ["an old timestamp", { age: 600 }, 401, { standard: false, novatip: false }],
])("judges and lists a webhook with %s", async (_case, signing, status, signatures) => {
  const inbox = await openInbox();
  onTestFinished(inbox.close);
  inbox.secrets.set("alice", secret);

  const init = { method: "POST", headers: signed(signing), body };
  expect((await fetch(`${inbox.url}/webhooks/alice`, init)).status).toBe(status);
  expect(await (await fetch(inbox.url)).json()).toMatchObject({
    webhooks: [{ id: "msg_1", to: "alice", signatures, verified: status === 200 }],
  });
});

test("lists mail and texts, newest first, and shows a mail as a page", async () => {
  const inbox = await openInbox();
  onTestFinished(inbox.close);
  const settings = readSettings(inbox.providerSettings);
  const [mailer, texter] = [await createMailer(settings), await createTexter(settings)];
  for (const subject of ["First", "Second"]) {
    const notice = { subject, paragraphs: [] };
    await mailer.send({ to: "ada@example.com", notice, key: subject });
    await texter.send({ to: "+14155550100", notice });
  }

  const { mails, texts } = await (await fetch(inbox.url)).json();
  expect(mails).toMatchObject([{ subject: "Second", to: "ada@example.com" }, { subject: "First" }]);
  expect(texts).toMatchObject([{ body: "Second", to: "+14155550100" }, { body: "First" }]);
  const page = await fetch(mails[1].url);
  expect(page.headers.get("content-type")).toContain("text/html");
  expect(await page.text()).toContain("<title>First</title>");
  expect((await fetch(`${inbox.url}/mails/unknown`)).status).toBe(404);
});
