import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { DAY, HOUR, later, unixSeconds } from "../../src/platform/clock.ts";
import { readableTime } from "../../src/platform/words.ts";
import { startReceiver } from "../support/receiver.ts";
import { TRIGGERS } from "../../src/invoices/triggers/payload.ts";
import { newAddress, startInvoices } from "./product.ts";

let app;
beforeAll(async () => {
  app = await startInvoices({ NOTIFICATIONS_MAX_DISPATCH_ATTEMPTS: "2" });
});
beforeEach(() => app.providers.reset());
afterAll(() => app.close());

const logsOf = async ({ id }) => (await app.asOperator("GET", `/subscriptions/${id}/logs`)).logs;
const subjects = () => app.mails.map(({ subject }) => subject);
const ilnHeaders = ({ headers }) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith("x-iln-")));
const signature = (secret, { body }) =>
  `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;

it("tells a funded invoice by webhook, mail and text, as ILN does", async () => {
  const receiver = await startReceiver();
  const address = newAddress();
  const { webhook_secret: secret } = await app.subscribe(address, "webhook", receiver.url);
  await app.subscribe(address, "email", "ada@example.com");
  await app.subscribe(address, "sms", "+14155550100");
  const id = await app.funded(address);

  expect(receiver.requests).toHaveLength(1);
  const [request] = receiver.requests;
  const body = new Webhook(secret).verify(request.body, request.headers);
  expect(body).toMatchObject({
    trigger: "invoice_funded",
    actor: "freelancer",
    eventType: "funded",
    invoice: { id, freelancer: address, amount: "2500000", status: "Funded" },
  });
  expect(ilnHeaders(request)).toEqual({
    "x-iln-trigger": "invoice_funded",
    "x-iln-recipient": address,
    "x-iln-event-id": body.eventId,
    "x-iln-signature": signature(secret, request),
  });

  const due = readableTime(new Date(body.invoice.due_date * 1000));
  expect(app.mails).toMatchObject([{ to: "ada@example.com", subject: `Invoice #${id} funded` }]);
  for (const part of ["2.50 USDC", "Funded", due]) expect(app.mails[0].html).toContain(part);
  expect(app.texts.map((text) => text.body)).toEqual([
    `Your invoice #${id} for 2.50 USDC is fully funded, and is due on ${due}.`,
  ]);
});

it("gives each party's webhook its own id, so that one receiver drops neither", async () => {
  const receiver = await startReceiver();
  const [payer, freelancer] = [newAddress(), newAddress()];
  for (const party of [payer, freelancer]) {
    await app.subscribe(party, "webhook", receiver.url, ["invoice_submitted"]);
  }
  app.submit({ payer, freelancer });
  await app.tell();
  const distinct = (name) => new Set(receiver.requests.map(({ headers }) => headers[name])).size;
  expect([distinct("webhook-id"), distinct("x-iln-event-id")]).toEqual([2, 1]);
});

it("has a mail for each trigger, and sends a reminder with no event id", async () => {
  const receiver = await startReceiver();
  const [payer, funder] = [newAddress(), newAddress()];
  await app.subscribe(payer, "email", "payer@example.com", TRIGGERS);
  const secret = { webhook_secret: "short" };
  await app.subscribe(payer, "webhook", receiver.url, ["invoice_overdue"], secret);

  const due = later(app.clock(), DAY);
  const late = app.submit({ payer, dueDate: unixSeconds(due) });
  app.contract.fund(late, funder);
  await app.tell();
  app.clock.advance(2 * DAY);
  await app.tell();
  app.contract.claimDefault(late, funder);
  const good = app.submit({ payer });
  app.contract.dispute(good);
  app.contract.resolveDispute(good, { upheld: false });
  app.contract.fund(good, funder);
  app.contract.pay(good);
  await app.tell();

  const of = (id, ...news) => news.map((each) => `Invoice #${id} ${each}`);
  expect(subjects()).toEqual([
    ...of(
      late,
      "submitted",
      "funding reminder",
      `is due on ${readableTime(due)}`,
      "overdue",
      "defaulted",
    ),
    ...of(good, "submitted", "disputed", "funding reminder", "paid"),
  ]);
  expect(receiver.requests.map(ilnHeaders)).toEqual([
    {
      "x-iln-trigger": "invoice_overdue",
      "x-iln-recipient": payer,
      "x-iln-signature": signature("short", receiver.requests[0]),
    },
  ]);
});

it("keeps one log for a send over its attempts, stops at the cap, and falls back", async () => {
  const receiver = await startReceiver((_request, response) => response.writeHead(503).end("busy"));
  const address = newAddress();
  const webhook = await app.subscribe(address, "webhook", receiver.url);
  await app.subscribe(address, "email", "spare@example.com", undefined, { fallback: true });
  const id = await app.funded(address);

  const [log] = await logsOf(webhook);
  expect(log).toEqual({
    id: expect.any(Number),
    subscription_id: webhook.id,
    event_id: receiver.requests[0].headers["x-iln-event-id"],
    trigger: "invoice_funded",
    invoice_id: id,
    recipient_address: address,
    status: "pending",
    attempts: 1,
    response_status: 503,
    error: "503 busy",
    reason: "retry",
    next_attempt_at: expect.any(Number),
    created_at: expect.any(Number),
    updated_at: expect.any(Number),
  });
  expect(subjects()).toEqual([`Invoice #${id} funded`]);

  app.clock.advance(HOUR);
  await app.deliver();
  const [after, ...others] = await logsOf(webhook);
  expect(after).toMatchObject({ id: log.id, status: "failed", attempts: 2 });
  expect(after.updated_at).toBeGreaterThan(log.updated_at);
  expect(others).toEqual([]);

  receiver.respond = (_request, response) => response.end();
  await app.funded(address);
  expect(await logsOf(webhook)).toMatchObject([{ status: "success", error: null }, after]);
  expect(subjects()).toEqual([`Invoice #${id} funded`, "One of your webhooks has missed events"]);
});

it("mails that a webhook was paused, shows it, and sends what was kept on resuming", async () => {
  const receiver = await startReceiver((_request, response) => response.writeHead(410).end());
  const address = newAddress();
  const { id } = await app.subscribe(address, "webhook", receiver.url);
  await app.subscribe(address, "email", "owner@example.com", ["invoice_paid"]);
  await app.funded(address);
  const kept = await app.funded(address);
  expect(subjects()).toEqual(["One of your webhooks was paused"]);
  expect((await app.asOperator("GET", `/subscriptions/${address}`)).subscriptions).toMatchObject([
    { paused: true },
    { paused: false, triggers: ["invoice_paid"] },
  ]);

  receiver.respond = (_request, response) => response.end();
  const { subscription } = await app.asOperator("POST", `/subscriptions/${id}/resume`);
  expect(subscription.paused).toBe(false);
  await app.deliver();
  expect(receiver.requests.map(({ body }) => JSON.parse(body).invoice.id)).toContain(kept);
});

it("gathers mail into a digest, previews it, and lists it as sent", async () => {
  const receiver = await startReceiver();
  const address = newAddress();
  await app.subscribe(address, "email", "daily@example.com");
  await app.subscribe(address, "webhook", receiver.url);
  await app.asOperator("PATCH", `/preferences/${address}`, { frequency: "daily" });
  const ids = [await app.funded(address), await app.funded(address)];

  expect(receiver.requests).toHaveLength(2);
  expect(await app.asOperator("GET", `/digest/preview/${address}`)).toEqual({
    stellarAddress: address,
    digestEnabled: true,
    frequency: "daily",
    pendingCount: 2,
    nextDigestAt: "next 08:00 UTC",
    dueAt: expect.stringMatching(/T08:00:00/),
    latest: ids.toReversed().map((id) => expect.stringContaining(`Your invoice #${id} `)),
  });
  app.clock.advance(DAY);
  await app.run("digest");
  await app.deliver();
  const mails = app.mails.filter(({ to }) => to === "daily@example.com");
  expect(mails).toMatchObject([{ subject: "2 updates on your invoices" }]);
  for (const id of ids) expect(mails[0].text).toContain(`Your invoice #${id} for 2.50 USDC`);

  const { sentLog } = await app.asOperator("GET", `/preferences/${address}/export`);
  expect(sentLog.filter(({ channel }) => channel === "email")).toMatchObject(
    ids.toReversed().map((id) => ({ invoice_id: id, destination: "daily@example.com" })),
  );
});

it("sends a signed test at once, and logs it", async () => {
  const receiver = await startReceiver((_request, response) => response.writeHead(204).end());
  const address = newAddress();
  const webhook = await app.subscribe(address, "webhook", receiver.url);
  const test = () => app.asOperator("POST", "/test-webhook", { id: webhook.id });

  expect(await test()).toEqual({ success: true, statusCode: 200 });
  const [request] = receiver.requests;
  expect(request.headers["x-iln-signature"]).toBe(signature(webhook.webhook_secret, request));
  expect(JSON.parse(request.body)).toMatchObject({
    ...{ trigger: "invoice_funded", actor: "freelancer", subject: "Webhook Test", eventId: null },
    invoice: { id: 0, freelancer: address, payer: address, amount: "100", funder: null },
  });

  receiver.respond = (_request, response) => response.writeHead(404).end();
  expect(await test()).toEqual({ success: false, statusCode: 404 });
  await receiver.close();
  expect(await test()).toEqual({ success: false, statusCode: 500 });
  expect(await logsOf(webhook)).toMatchObject([
    { status: "failed", response_status: null },
    { status: "failed", response_status: 404 },
    { status: "success", invoice_id: 0, event_id: null, attempts: 1 },
  ]);
});
