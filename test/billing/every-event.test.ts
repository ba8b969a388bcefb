import { expect, it, onTestFinished } from "vitest";
import { BILLING_EVENT_TYPES, constructEvent } from "../../src/client/index.ts";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { DAILY, PRICE, startShop } from "./shop.ts";

it("tells a merchant's server of every type of event, from transactions and time alone", async () => {
  const shop = await startShop({ CHARGE_RETRY_SCHEDULE: "1h" });
  onTestFinished(shop.close);
  const { chain, splitter, pay, schedule, newPayer } = shop;
  const merchant = await shop.newMerchant();
  const receiver = await startReceiver();
  const { secret } = await merchant.call("POST", "/webhook_endpoints", { url: receiver.url });
  const heard = [];

  /** The types that have arrived since the last call, each verified as a merchant would. */
  async function news() {
    await shop.run();
    await shop.deliver();
    const events = receiver.requests
      .splice(0)
      .map(({ body, headers }) =>
        constructEvent(body, headers["jorvi-signature"], secret, { now: shop.clock() }),
      )
      .sort((a, b) => a.sequence - b.sequence);
    heard.push(...events);
    return events.map(({ type }) => type);
  }

  async function subscribe(payer) {
    const mandate = await merchant.open(DAILY);
    pay(mandate, payer);
    const scheduleId = schedule(mandate, payer);
    expect(await news()).toEqual([
      "mandate.created",
      "charge.succeeded",
      "mandate.activated",
      "charge.scheduled",
    ]);
    return scheduleId;
  }

  const order = await merchant.open();
  expect(await news()).toEqual(["mandate.created"]);
  const txSignature = pay(order, newPayer());
  expect(await news()).toEqual(["mandate.activated", "charge.succeeded", "mandate.completed"]);
  expect(heard.at(-2).data).toMatchObject({ mandateId: order.id, txSignature });
  pay(order, newPayer());
  expect(await news()).toEqual(["charge.unexpected"]);

  await merchant.open();
  chain.passTime(DAY + HOUR);
  expect(await news()).toEqual(["mandate.created", "mandate.expired"]);

  splitter.cancelRecurring(await subscribe(newPayer()));
  expect(await news()).toEqual(["charge.skipped", "mandate.revoked"]);

  await subscribe(newPayer(PRICE));
  chain.passTime(DAY);
  expect(await news()).toEqual(["charge.succeeded", "charge.scheduled"]);
  expect(shop.token.balance(merchant.wallet.address)).toBe(PRICE);
  chain.passTime(DAY);
  expect(await news()).toEqual(["charge.failed"]);
  chain.passTime(HOUR);
  expect(await news()).toEqual(["charge.abandoned", "mandate.revoked"]);

  expect(new Set(heard.map(({ type }) => type))).toEqual(new Set(BILLING_EVENT_TYPES));
});
