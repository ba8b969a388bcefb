import { afterAll, afterEach, beforeEach, describe, expect, it } from "vitest";
import { retireMandates } from "../../src/billing/mandates/endings.ts";
import { DAY, HOUR, later, MINUTE } from "../../src/platform/clock.ts";
import { u128 } from "../../src/sandbox/chain/sc-values.ts";
import { someToken, someWallet, totalOf } from "../tips/world.ts";
import { DAILY, LEDGERS_A_DAY, never, PRICE, startShop } from "./shop.ts";

const shop = await startShop();
const { chain, splitter, follow, pay, schedule, newPayer } = shop;
let merchant;
beforeEach(async () => void (merchant = await shop.newMerchant()));
afterEach(shop.reset);
afterAll(shop.close);

const PAID = ["mandate.activated", "charge.succeeded", "mandate.completed"];
const ACTIVATED = ["mandate.activated", "charge.scheduled"];
const RENEWED = ["charge.succeeded", "charge.scheduled"];
const REVOKED = ["charge.skipped", "mandate.revoked"];

async function open(terms?) {
  const mandate = await merchant.open(terms);
  expect(await merchant.news()).toEqual(["mandate.created"]);
  return mandate;
}

async function news() {
  await follow();
  return merchant.news();
}

async function tipsAnnounced() {
  const { token } = merchant;
  return (await shop.expectOk("GET", "/notifications", { token })).notifications.length;
}

const shareWith = (payer) =>
  splitter.updateSplits(merchant.jarId, [
    { to: payer, bps: 5000 },
    { to: merchant.wallet.address, bps: 5000 },
  ]);

describe("a one-time order", () => {
  it("completes when it is paid, and each event shows its moment", async () => {
    const [mandate, payer] = [await open({ metadata: { order: "17" } }), newPayer()];
    const txSignature = pay(mandate, payer);
    expect(await news()).toEqual(PAID);

    const events = await merchant.events();
    expect(events.map(({ sequence }) => sequence)).toEqual([1, 2, 3, 4]);
    expect(events[0]).toEqual({
      id: expect.stringMatching(/^evt_/),
      type: "mandate.created",
      createdAt: expect.any(String),
      sequence: 1,
      data: mandate,
    });
    expect(events[1].data).toEqual({ ...mandate, status: "active", payer });
    expect(events[2].data).toMatchObject({ mandateId: mandate.id, txSignature, attempts: 1 });
    expect(events[3].data).toEqual(await merchant.read(mandate));
    expect(await merchant.charges()).toEqual([events[2].data]);
  });

  it("counts in the creator's books, and is neither announced as a tip nor public", async () => {
    const { jarId, slug, token } = merchant;
    const tip = (message) => splitter.tip({ from: someWallet(), jarId, amount: PRICE, message });
    const mandate = await open();
    tip("before");
    pay(mandate, newPayer());
    tip("after");
    await follow();

    const messages = async (path, list = "tips") =>
      (await shop.expectOk("GET", path, { token }))[list].map(({ message }) => message);
    expect(await totalOf(shop, merchant)).toBe(String(3n * PRICE));
    expect(await messages("/analytics/recent")).toEqual(["after", mandate.reference, "before"]);
    expect(await messages("/analytics/recent?offset=1&limit=1")).toEqual([mandate.reference]);
    expect(await shop.expectOk("GET", "/analytics/export", { token })).toContain(mandate.reference);
    expect(await messages(`/public/${slug}/recent`)).toEqual(["after", "before"]);
    expect(await messages(`/resolve/${slug}`, "recentTips")).toEqual(["after", "before"]);
    expect(await tipsAnnounced()).toBe(2);
  });

  it.each([
    ["too little", () => ({ amount: PRICE - 1n })],
    ["another token", () => ({ token: someToken() })],
    ["another jar", async () => ({ jarId: (await shop.newMerchant()).jarId })],
    [
      "the merchant's own money",
      () => (shareWith(someWallet()), { from: merchant.wallet.address, amount: 4n * PRICE }),
    ],
    ["a share that the payer keeps", (payer) => void shareWith(payer)],
    ["a jar that has changed hands", () => void splitter.transferJar(merchant.jarId, someWallet())],
  ])("is not paid by %s", async (_name, change) => {
    const [mandate, payer] = [await open(), newPayer()];
    pay(mandate, payer, await change(payer));
    expect(await news()).toEqual([]);
  });

  it("is paid by a collaborator who parts with the whole amount", async () => {
    const [mandate, payer] = [await open(), newPayer()];
    shareWith(payer);
    pay(mandate, payer, { amount: 2n * PRICE, message: ` ${mandate.reference.toUpperCase()}\n` });
    expect(await news()).toEqual(PAID);
  });

  it("reports a second payment, even in the same transaction, as unexpected", async () => {
    const mandate = await open();
    const tip = { jarId: mandate.jarId, amount: PRICE, message: mandate.reference };
    splitter.tipMany(newPayer(), [tip, tip]);
    expect(await news()).toEqual([...PAID, "charge.unexpected"]);
    expect(await tipsAnnounced()).toBe(0);
  });

  it.each([
    ["after a day", DAY, () => ({})],
    ["at endsAt", HOUR, () => ({ endsAt: later(shop.clock(), HOUR) })],
  ])("expires %s, and a late payment is unexpected", async (_name, life, terms) => {
    const mandate = await open(terms());
    chain.passTime(life - MINUTE);
    expect(await news()).toEqual([]);
    chain.passTime(2 * MINUTE);
    expect(await news()).toEqual(["mandate.expired"]);
    pay(mandate, newPayer());
    expect(await news()).toEqual(["charge.unexpected"]);
  });

  it("goes by the ledger's time while the follower is behind", async () => {
    const [inTime, late] = [await open(), await open()];
    pay(inTime, newPayer());
    chain.passTime(2 * DAY);
    pay(late, newPayer());
    await shop.jobs("expirer")[0].runOnce(never);
    expect(await merchant.news()).toEqual([]);
    expect(await news()).toEqual([...PAID, "mandate.expired", "charge.unexpected"]);
  });
});

describe("a subscription", () => {
  it("binds its first payer, and is activated by that payer's schedule", async () => {
    const [mandate, payer, stranger] = [await open(DAILY), newPayer(), newPayer()];
    pay(mandate, payer);
    expect(await news()).toEqual(["charge.succeeded"]);
    expect(await merchant.read(mandate)).toMatchObject({ status: "pending", payer });

    pay(mandate, stranger);
    schedule(mandate, stranger);
    expect(await news()).toEqual(["charge.unexpected"]);

    shop.approve(payer, PRICE, { liveUntilLedger: chain.openLedger + 10 * LEDGERS_A_DAY });
    const scheduleId = String(schedule(mandate, payer));
    expect(await news()).toEqual(ACTIVATED);
    const active = await merchant.read(mandate);
    const daysUntil = (time) => (Date.parse(time) - shop.clock()) / DAY;
    expect(active).toMatchObject({ status: "active", scheduleId });
    expect(daysUntil(active.allowanceExpiresAt)).toBeCloseTo(10);
    expect(daysUntil((await merchant.charges())[0].dueAt)).toBeCloseTo(1);
  });

  it("is not activated on other terms, and expires", async () => {
    const [mandate, payer] = [await open(DAILY), newPayer()];
    pay(mandate, payer);
    schedule(mandate, payer, { amount: PRICE - 1n });
    schedule(mandate, payer, { periodLedgers: LEDGERS_A_DAY + 1 });
    schedule(mandate, payer, { jarId: (await shop.newMerchant()).jarId });
    splitter.transferJar(mandate.jarId, someWallet());
    schedule(mandate, payer);
    expect(await news()).toEqual(["charge.succeeded"]);
    chain.passTime(2 * DAY);
    await shop.run();
    expect(await news()).toEqual(["mandate.expired"]);
    expect(shop.token.balance(payer)).toBe(100n * PRICE);
  });

  it("takes anyone's collection, and completes at maxCharges", async () => {
    const { scheduleId } = await merchant.subscribe({ maxCharges: 3 });
    for (const expected of [
      RENEWED,
      ["charge.succeeded", "mandate.completed"],
      ["charge.unexpected"],
    ]) {
      chain.passTime(DAY);
      splitter.collectRecurring(scheduleId);
      expect(await news()).toEqual(expected);
    }
  });

  it("tells a tip that carries the reference from a collection", async () => {
    const { mandate, payer } = await merchant.subscribe();
    chain.passTime(DAY);
    pay(mandate, payer);
    expect(await news()).toEqual(["charge.unexpected"]);
  });

  it("recognises a collection that went through another contract", async () => {
    const { mandate, payer, scheduleId } = await merchant.subscribe();
    const contractId = someToken();
    const calls = {
      collect: (host, id) => splitter.calls.collect_recurring(host, id),
    };
    chain.deploy({ contractId, reads: {}, calls });
    chain.passTime(DAY);
    chain.invoke(payer, { contractId, name: "collect", args: [u128(scheduleId)] });
    pay(mandate, payer);
    expect(await news()).toEqual([...RENEWED, "charge.unexpected"]);
  });

  it("tells its whole story to a follower that reads it after the schedule is gone", async () => {
    const [mandate, payer] = [await open(DAILY), newPayer()];
    pay(mandate, payer);
    const scheduleId = schedule(mandate, payer);
    chain.passTime(DAY + MINUTE);
    splitter.collectRecurring(scheduleId);
    splitter.cancelRecurring(scheduleId);
    expect(await news()).toEqual(["charge.succeeded", ...ACTIVATED, ...RENEWED, ...REVOKED]);
  });

  it.each([
    ["schedule_cancelled", ({ scheduleId }) => splitter.cancelRecurring(scheduleId)],
    [
      "terms_changed",
      ({ scheduleId }) => splitter.updateRecurring(scheduleId, { amount: PRICE - 1n }),
    ],
    ["terms_changed", ({ scheduleId }) => splitter.updateRecurring(scheduleId, { message: "hi" })],
    ["jar_changed", () => splitter.deleteJar(merchant.jarId)],
    ["jar_changed", () => splitter.renameJar(merchant.jarId, `${merchant.jarId}-new`)],
    ["jar_changed", () => splitter.transferJar(merchant.jarId, someWallet())],
    [
      "merchant_cancelled",
      ({ mandate }) => merchant.call("POST", `/mandates/${mandate.id}/cancel`),
    ],
  ])("is revoked as %s, and collected no more (%#)", async (failureCode, change) => {
    const subscription = await merchant.subscribe();
    await change(subscription);
    expect(await news()).toEqual(REVOKED);
    expect((await merchant.charges())[0]).toMatchObject({ status: "skipped", failureCode });
    chain.passTime(2 * DAY);
    await shop.run();
    expect(shop.token.balance(subscription.payer)).toBe(100n * PRICE);
  });

  it("outlives an update that keeps its terms", async () => {
    const { scheduleId } = await merchant.subscribe();
    splitter.updateRecurring(scheduleId, { amount: PRICE });
    expect(await news()).toEqual([]);
  });

  it("is revoked, not paid, by a collection of which the payer keeps a share", async () => {
    const { payer, scheduleId } = await merchant.subscribe();
    shareWith(payer);
    chain.passTime(DAY);
    splitter.collectRecurring(scheduleId);
    expect(await news()).toEqual(REVOKED);
  });

  it("expires at endsAt", async () => {
    await merchant.subscribe({ endsAt: later(shop.clock(), 36 * HOUR) });
    chain.passTime(35 * HOUR);
    await shop.run();
    expect(await news()).toEqual(RENEWED);
    chain.passTime(2 * DAY);
    await shop.run();
    expect(await news()).toEqual(["charge.skipped", "mandate.expired"]);
  });
});

describe("a membership", () => {
  it("becomes a mandate at its first collection, and follows its member's amount", async () => {
    const payer = newPayer();
    const scheduleId = schedule(merchant, payer, { message: "Keep going" });
    expect(await news()).toEqual([]);
    chain.passTime(DAY);
    await shop.run();
    expect(await news()).toEqual(["mandate.created", "mandate.activated", ...RENEWED]);

    splitter.updateRecurring(scheduleId, { amount: 2n * PRICE });
    expect(await news()).toEqual([]);
    expect(await merchant.call("GET", "/analytics/members")).toEqual({
      activeMembers: 1,
      activeMandates: 1,
      monthlyAmountRaw: String(60n * PRICE),
    });
    splitter.cancelRecurring(scheduleId);
    expect(await news()).toEqual(REVOKED);
    expect(await tipsAnnounced()).toBe(0);
  });

  it("leaves its member's other tips as tips", async () => {
    const from = newPayer();
    schedule(merchant, from);
    chain.passTime(DAY);
    splitter.tip({ from, jarId: merchant.jarId, amount: PRICE });
    expect(await news()).toEqual([]);
    expect(await tipsAnnounced()).toBe(1);
  });

  it("does not begin again once the creator has ended it", async () => {
    const scheduleId = schedule(merchant, newPayer());
    chain.passTime(DAY);
    await shop.run();
    const [{ id }] = (await merchant.call("GET", "/mandates")).data;
    await merchant.call("POST", `/mandates/${id}/cancel`);
    await merchant.news();
    chain.passTime(2 * DAY);
    splitter.collectRecurring(scheduleId);
    await shop.run();
    expect(await news()).toEqual(["charge.unexpected"]);
  });
});

it("deletes a creator's mandates and events with them, and stops collecting", async () => {
  const { mandate, payer } = await merchant.subscribe();
  await shop.expectOk("DELETE", "/creators/me", { token: merchant.token });
  chain.passTime(2 * DAY);
  await shop.run();
  expect(shop.token.balance(payer)).toBe(100n * PRICE);
  expect(await merchant.events()).toEqual([]);
  expect((await shop.request("GET", `/v1/checkout/${mandate.id}`, { root: true })).status).toBe(
    404,
  );
});

it("ends open mandates when the contract is replaced", async () => {
  const { mandate } = await merchant.subscribe();
  await open();
  await retireMandates(shop.engine);
  expect(await merchant.news()).toEqual([...REVOKED, "mandate.revoked"]);
  expect(await merchant.read(mandate)).toMatchObject({ status: "revoked", scheduleId: null });
});
