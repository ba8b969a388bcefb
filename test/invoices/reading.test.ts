import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { HOUR, later, MINUTE, unixSeconds } from "../../src/platform/clock.ts";
import { readableTime } from "../../src/platform/words.ts";
import { startReceiver } from "../support/receiver.ts";
import { newAddress, startInvoices } from "./product.ts";

let app;
beforeAll(async () => {
  app = await startInvoices({ INVOICES_MAX_SUBSCRIPTIONS: "3" });
});
beforeEach(() => app.providers.reset());
afterAll(() => app.close());

async function fundedAndDueIn(product, freelancer, wait) {
  const due = later(product.clock(), wait);
  const id = product.submit({ freelancer, amount: 1_250_000_000n, dueDate: unixSeconds(due) });
  product.contract.fund(id, newAddress());
  await product.tell();
  return { id, due: readableTime(due) };
}

it("tells people when an invoice is due and for how much, and receivers ILN's subject", async () => {
  const [address, receiver] = [newAddress(), await startReceiver()];
  const destinations = { email: "ada@example.com", sms: "+14155550100", webhook: receiver.url };
  for (const [channel, destination] of Object.entries(destinations)) {
    await app.subscribe(address, channel, destination, ["invoice_due_soon"]);
  }
  const { id, due } = await fundedAndDueIn(app, address, 5 * HOUR);

  expect(app.mails).toMatchObject([{ subject: `Invoice #${id} is due on ${due}` }]);
  expect(app.mails[0].text).not.toMatch(/48 hours|\dT\d/);
  expect(app.texts).toMatchObject([
    { body: `Your invoice #${id} for 1,250.00 USDC is due on ${due}.` },
  ]);
  expect(JSON.parse(receiver.requests[0].body).subject).toBe(`Invoice #${id} due in 48 hours`);
});

it("warns half an hour ahead with DUE_WARNING_HOURS=0.5", async () => {
  const brief = await startInvoices({ DUE_WARNING_HOURS: "0.5" });
  try {
    const [address, receiver] = [newAddress(), await startReceiver()];
    await brief.subscribe(address, "webhook", receiver.url, ["invoice_due_soon"]);
    const { id } = await fundedAndDueIn(brief, address, 40 * MINUTE);
    expect(receiver.requests).toEqual([]);
    brief.clock.advance(15 * MINUTE);
    await brief.tell();
    expect(JSON.parse(receiver.requests[0].body).subject).toBe(`Invoice #${id} due in 0.5 hours`);
  } finally {
    await brief.close();
  }
});

it.each(["0", "-1", "0,5", "2 days"])("refuses DUE_WARNING_HOURS=%s", (hours) => {
  expect(() => readSettings({ ...app.environment, DUE_WARNING_HOURS: hours })).toThrow(
    /DUE_WARNING_HOURS.*number of hours/,
  );
});

it("names no setting to a subscriber who is at the cap", async () => {
  const ada = await app.party();
  for (const inbox of ["a", "b", "c"]) await app.subscribe(ada.address, "email", `${inbox}@x.org`);
  expect((await ada.subscribe("email", "d@x.org")).body).toEqual({
    error: "An address may have 3 subscriptions. Remove one first.",
  });
});

it("pages through every stored alert, and exports them all", async () => {
  const ada = await app.party();
  const ids = Array.from({ length: 120 }, () => app.submit({ freelancer: ada.address })).reverse();
  await app.tell();

  const paged = [];
  let query = "";
  for (const size of [50, 50, 20]) {
    const { body } = await ada.call("GET", `/alerts/${ada.address}${query}`);
    expect([body.alerts.length, body.nextCursor === null]).toEqual([size, size < 50]);
    paged.push(...body.alerts);
    query = `?cursor=${body.nextCursor}`;
  }
  expect(paged.map(({ invoiceId }) => invoiceId)).toEqual(ids);
  expect((await ada.call("GET", `/preferences/${ada.address}/export`)).body.alerts).toEqual(paged);
});
