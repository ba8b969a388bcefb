import { afterAll, beforeEach, expect, it } from "vitest";
import { unsubscribeUrl } from "../../src/delivery/contacts/unsubscribing.ts";
import { newAddress, startInvoices } from "./product.ts";

const app = await startInvoices();
beforeEach(() => app.providers.reset());
afterAll(() => app.close());

const press = (link) => app.expectOk("POST", link, { root: true });
const confirm = () => press(/\/api\/\S+confirm\?token=\S+/.exec(app.mails.at(-1).text)[0]);

/** Without `inbox`, it is the link that release 0.1.0 mailed. */
const unsubscribe = (recipient, inbox?) =>
  press(unsubscribeUrl(app.engine.signer, "", { product: "invoices", recipient }, inbox));

async function isMailed(address) {
  const id = await app.funded(address);
  return app.mails.some(({ subject }) => subject === `Invoice #${id} funded`);
}

it("outlasts deleting the subscription and adding it again, until the inbox confirms", async () => {
  const [address, inbox] = [newAddress(), "again@example.com"];
  let subscription = await app.subscribe(address, "email", inbox);
  const addAgain = async () => {
    await app.asOperator("DELETE", "/unsubscribe", { id: subscription.id });
    subscription = await app.subscribe(address, "email", inbox);
  };
  await unsubscribe(address, inbox);
  await addAgain();
  await addAgain();
  expect(subscription).toMatchObject({ confirmed: false, unsubscribed: true });
  expect(await isMailed(address)).toBe(false);

  await confirm();
  expect(await isMailed(address)).toBe(true);
  await addAgain();
  expect(await isMailed(address)).toBe(true);
});

it("outlasts a change of preferences when it came by a link of release 0.1.0", async () => {
  const address = newAddress();
  await app.subscribe(address, "email", "earlier@example.com");
  await unsubscribe(address);
  await app.asOperator("PATCH", `/preferences/${address}`, { enabledChannels: ["email"] });
  expect(await isMailed(address)).toBe(false);
});
