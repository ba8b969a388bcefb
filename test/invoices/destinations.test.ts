import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { createEndpoint } from "../../src/delivery/endpoints/endpoints.ts";
import { resolveOverlap } from "../../src/delivery/endpoints/overlap.ts";
import { DAY } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { newAddress, startInvoices } from "./product.ts";

let app;
beforeAll(async () => {
  app = await startInvoices({ INVOICES_MAX_SUBSCRIPTIONS: "3" });
});
beforeEach(() => app.providers.reset());
afterAll(() => app.close());

const listOf = async (address) =>
  (await app.asOperator("GET", `/subscriptions/${address}`)).subscriptions;
const lastMailTo = (inbox) => app.mails.findLast(({ to }) => to === inbox);
const confirmationLink = (inbox) => /\/api\/\S+\?token=\S+/.exec(lastMailTo(inbox).text)[0];
const press = (link) => app.expectOk("POST", link, { root: true });
const unsubscribeLink = (inbox) =>
  /\/api\/[^>]+/.exec(lastMailTo(inbox).headers["List-Unsubscribe"])[0];

/** Funds an invoice of the address, and returns the inboxes that hear of it. */
async function toldOfFunding(address) {
  const id = await app.funded(address);
  return app.mails.filter(({ subject }) => subject === `Invoice #${id} funded`).map(({ to }) => to);
}

describe("a destination that is added again", () => {
  it("keeps its one row, which gains the new triggers, even at the cap", async () => {
    const address = newAddress();
    const first = await app.subscribe(address, "sms", "+14155550101");
    await app.subscribe(address, "email", "a@example.com");
    await app.subscribe(address, "email", "b@example.com");
    const again = await app.subscribe(address, "sms", "+1 (415) 555-0101", ["invoice_submitted"]);
    expect(again).toEqual({ ...first, triggers: ["invoice_funded", "invoice_submitted"] });
    expect(await listOf(address)).toHaveLength(3);
    await app.funded(address);
    expect(app.texts).toHaveLength(2);
  });

  it("has one row when the requests race", async () => {
    const ada = await app.party();
    const racing = [1, 2, 3].map(() => ada.subscribe("email", "twice@example.com"));
    const ids = (await Promise.all(racing)).map(({ body }) => body.subscription.id);
    const [{ id }, ...others] = await listOf(ada.address);
    expect([ids, others]).toEqual([[id, id, id], []]);
  });

  it("is the same webhook with the same secret, and gives no secret away", async () => {
    const [address, receiver] = [newAddress(), await startReceiver()];
    const add = (more?) => app.subscribe(address, "webhook", receiver.url, undefined, more);
    const own = { webhook_secret: "the app's own" };
    const [first, repeat] = await Promise.all([add(own), add(own)]);
    expect(repeat).toEqual(first);
    await app.funded(address);
    expect(receiver.requests).toHaveLength(1);

    const other = await add();
    expect(other.id).not.toBe(first.id);
    expect(other.webhook_secret).not.toBe(own.webhook_secret);
  });

  it("stops as one where release 0.1.0 stored it twice", async () => {
    const { db, vault } = app.engine;
    const who = { product: "invoices", recipient: newAddress() };
    const { id } = await app.subscribe(who.recipient, "email", "old@example.com");
    await app.subscribe(who.recipient, "email", "other@example.com");
    const twin = { ...who, channel: "email", secret: null, eventTypes: ["invoice_funded"] };
    const address = vault.seal("old@example.com");
    await createEndpoint(db, { ...twin, address }, { most: 9, now: app.clock() });
    await resolveOverlap(db, vault, who);

    await app.asOperator("DELETE", "/unsubscribe", { id });
    expect(await toldOfFunding(who.recipient)).toEqual(["other@example.com"]);
  });
});

describe("an inbox that has unsubscribed", () => {
  async function unsubscribed(inbox) {
    const ada = await app.party();
    const { id } = await app.subscribe(ada.address, "email", inbox);
    await app.funded(ada.address);
    await press(unsubscribeLink(inbox));
    return { ...ada, id };
  }

  it("stays silent when another address is added, and confirmed", async () => {
    const ada = await unsubscribed("gone@example.com");
    await ada.subscribe("email", "new@example.com");
    expect(await toldOfFunding(ada.address)).toEqual([]);
    await press(confirmationLink("new@example.com"));
    expect(await toldOfFunding(ada.address)).toEqual(["new@example.com"]);
    expect(await listOf(ada.address)).toMatchObject([
      { unsubscribed: true },
      { unsubscribed: false },
    ]);
  });

  it("stays silent whatever the wallet or the operator does, until it confirms again", async () => {
    const ada = await unsubscribed("firm@example.com");
    await ada.call("PATCH", `/preferences/${ada.address}`, { enabledChannels: ["email"] });
    await ada.call("DELETE", `/preferences/${ada.address}`);
    await ada.subscribe("email", "firm@example.com");
    await app.subscribe(ada.address, "email", "firm@example.com");
    expect(await toldOfFunding(ada.address)).toEqual([]);

    await press(confirmationLink("firm@example.com"));
    expect(await toldOfFunding(ada.address)).toEqual(["firm@example.com"]);
  });

  it("comes back by a new link, with nothing else to switch on", async () => {
    const ada = await unsubscribed("back@example.com");
    await ada.call("POST", `/subscriptions/${ada.id}/confirmation`);
    await press(confirmationLink("back@example.com"));
    expect(await toldOfFunding(ada.address)).toEqual(["back@example.com"]);
  });

  it("gets no digest that was gathering, and takes no other inbox along", async () => {
    const address = newAddress();
    for (const inbox of ["leaves@example.com", "stays@example.com"]) {
      await app.subscribe(address, "email", inbox);
    }
    await app.funded(address);
    const link = unsubscribeLink("leaves@example.com");
    await app.asOperator("PATCH", `/preferences/${address}`, { frequency: "daily" });
    await app.funded(address);
    await press(link);

    app.providers.reset();
    await app.deliver();
    app.clock.advance(DAY);
    await app.run("digest");
    await app.deliver();
    expect(app.mails.map(({ to }) => to)).toEqual(["stays@example.com"]);
  });

  it("stays silent too where only the preferences say so, as in release 0.1.0", async () => {
    const ada = await app.party();
    await app.subscribe(ada.address, "email", "earlier@example.com");
    await ada.call("POST", `/preferences/${ada.address}/unsubscribe`);
    await ada.subscribe("email", "later@example.com");
    expect(await toldOfFunding(ada.address)).toEqual([]);
  });
});

it.each(["*/*", "application/json", "text/html"])(
  "confirms no address when a scanner fetches its link, accepting %s",
  async (accept) => {
    const ada = await app.party();
    const inbox = `${ada.address.toLowerCase()}@example.com`;
    await ada.subscribe("email", inbox);
    await app.request("GET", confirmationLink(inbox), { headers: { accept }, root: true });
    expect(await listOf(ada.address)).toMatchObject([{ confirmed: false }]);
  },
);
