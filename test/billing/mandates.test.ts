import { afterAll, afterEach, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { DAY, HOUR, later } from "../../src/platform/clock.ts";
import { someWallet } from "../tips/world.ts";
import { DAILY, LEDGERS_A_DAY, PRICE, startShop } from "./shop.ts";

const shop = await startShop({ APP_BASE_URL: "https://pay.example" });
const { chain, splitter, follow } = shop;
let merchant;
beforeEach(async () => void (merchant = await shop.newMerchant()));
afterEach(shop.reset);
afterAll(shop.close);

const amountRaw = String(PRICE);

const post = (body, key?, by = merchant) =>
  by.request("POST", "/mandates", { body, headers: key && { "idempotency-key": key } });

const refusal = ({ status, body }) => [status, body.error?.code];

const checkout = ({ id }) => shop.expectOk("GET", `/v1/checkout/${id}`, { root: true });

const monthlyTerms = async (app) =>
  (await app.expectOk("GET", "/v1/membership_terms", { root: true })).monthly;

describe("opening", () => {
  it("takes an API key, and turns an interval into ledgers", async () => {
    const { token } = merchant;
    const { apiKey } = await shop.expectOk("POST", "/api-keys", { token, body: { name: "Shop" } });
    const body = { amountRaw: ` ${amountRaw} `, interval: "Month", description: " Pro " };
    const answer = await merchant.request("POST", "/mandates", { token: apiKey.key, body });
    expect(answer.status).toBe(201);
    expect(answer.body).toMatchObject({
      status: "pending",
      jarId: merchant.jarId,
      amountRaw,
      periodLedgers: 30 * LEDGERS_A_DAY,
      periodSeconds: 30 * 86_400,
      description: "Pro",
      checkoutUrl: `https://pay.example/checkout/${answer.body.id}`,
    });
  });

  it.each([
    ["amountRaw", { amountRaw: "2.50" }],
    ["amountRaw", { amountRaw: "0" }],
    ["amountRaw", { amountRaw: 25 }],
    ["amountRaw", { amountRaw: "9".repeat(19) }],
    ["amountRaw", { amountRaw: "4999999", ...DAILY }],
    ["periodLedgers", { periodLedgers: LEDGERS_A_DAY - 1 }],
    ["periodLedgers", { periodLedgers: 2 ** 32 }],
    ["interval", { interval: "year" }],
    ["interval", { ...DAILY, periodLedgers: LEDGERS_A_DAY }],
    ["intervall", { intervall: "day" }],
    ["maxCharges", { maxCharges: 3 }],
    ["maxCharges", { ...DAILY, maxCharges: 1 }],
    ["endsAt", { endsAt: "2020-01-01T00:00:00Z" }],
    ["endsAt", { endsAt: "2999-02-30T00:00:00Z" }],
    ["successUrl", { successUrl: "javascript:alert(1)" }],
    ["cancelUrl", { cancelUrl: "/cart" }],
    ["metadata", { metadata: { note: "\0" } }],
  ])("names a bad %s (%#)", async (field, changes) => {
    const { status, body } = await post({ amountRaw, ...changes });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(field)]);
    expect(await merchant.news()).toEqual([]);
  });

  it("needs a jar that the merchant owns", async () => {
    const { token } = await shop.signIn();
    const options = { token, body: { amountRaw } };
    expect(refusal(await merchant.request("POST", "/mandates", options))).toEqual([
      409,
      "JAR_NOT_VERIFIED",
    ]);
    splitter.transferJar(merchant.jarId, someWallet());
    await follow();
    expect(refusal(await post({ amountRaw }))).toEqual([409, "JAR_NOT_VERIFIED"]);
  });

  it("opens one mandate for one Idempotency-Key, also in a race", async () => {
    const body = { amountRaw, ...DAILY, metadata: { a: "1", b: "2" } };
    const answers = await Promise.all(Array.from({ length: 8 }, () => post(body, "cart-1")));
    shop.rpc.faults.failNext({ httpStatus: 503 }, { times: Infinity });
    answers.push(await post({ metadata: { b: "2", a: "1" }, ...DAILY, amountRaw }, "cart-1"));
    expect(new Set(answers.map(({ status, body }) => `${status} ${body.id}`)).size).toBe(1);
    expect(await merchant.news()).toEqual(["mandate.created"]);

    expect(refusal(await post({ amountRaw }, "cart-1"))).toEqual([409, "IDEMPOTENCY_KEY_REUSED"]);
    expect(refusal(await post(body, "cart-2"))).toEqual([503, "CHAIN_UNAVAILABLE"]);
    shop.rpc.faults.clear();
    expect((await post({ amountRaw }, "cart-1", await shop.newMerchant())).status).toBe(201);
  });

  it("takes one-time orders alone on a contract without recurring functions", async () => {
    const old = await startShop({}, { generation: "B" });
    onTestFinished(old.close);
    const seller = await old.newMerchant();
    const answer = await post({ amountRaw, ...DAILY }, undefined, seller);
    expect(refusal(answer)).toEqual([409, "RECURRING_UNSUPPORTED"]);

    expect(await monthlyTerms(old)).toBeNull();

    old.pay(await seller.open(), someWallet());
    await old.follow();
    expect((await seller.news()).at(-1)).toBe("mandate.completed");
  });
});

it("lists mandates and charges by page, status and mandate", async () => {
  const [first, second, third] = [
    await merchant.open(),
    await merchant.open(),
    await merchant.open(),
  ];
  for (const paid of [first, first, third]) shop.pay(paid, someWallet());
  await follow();
  const list = (path) => merchant.call("GET", path);
  const ids = ({ data }) => data.map(({ id, mandateId }) => mandateId ?? id);

  const page = await list("/mandates?limit=2");
  const rest = await list(`/mandates?limit=2&cursor=${page.nextCursor}`);
  expect([ids(page), ids(rest), rest.nextCursor]).toEqual([
    [third.id, second.id],
    [first.id],
    null,
  ]);
  expect(ids(await list("/mandates?status=pending"))).toEqual([second.id]);
  expect(ids(await list(`/charges?mandateId=${first.id}`))).toEqual([first.id, first.id]);
  expect(ids(await list("/charges?status=succeeded"))).toEqual([third.id, first.id]);
});

it.each(["mandates", "charges", "events", "webhook_endpoints", "memberships"])(
  "refuses a bad cursor for %s",
  async (list) => {
    const answer = await merchant.request("GET", `/${list}?cursor=x`);
    expect(refusal(answer)).toEqual([400, "INVALID_CURSOR"]);
  },
);

it("tells the terms of a monthly tip, and asks the chain at most once a minute", async () => {
  const terms = await monthlyTerms(shop);
  expect(terms).toMatchObject({ periodLedgers: 30 * LEDGERS_A_DAY, allowanceCharges: 6 });
  shop.rpc.faults.failNext({ httpStatus: 503 }, { times: Infinity });
  expect(await monthlyTerms(shop)).toEqual(terms);

  chain.passTime(HOUR);
  const answer = await merchant.request("GET", "/membership_terms");
  expect(refusal(answer)).toEqual([503, "CHAIN_UNAVAILABLE"]);
  shop.rpc.faults.clear();
  expect(await monthlyTerms(shop)).toEqual(terms);
});

it("cancels once, only one's own, and nothing that has completed", async () => {
  const [pending, paid] = [await merchant.open(), await merchant.open()];
  shop.pay(paid, someWallet());
  await follow();
  await merchant.news();
  const cancel = ({ id }, by = merchant) => by.request("POST", `/mandates/${id}/cancel`);

  expect(refusal(await cancel(pending, await shop.newMerchant()))).toEqual([
    404,
    "MANDATE_NOT_FOUND",
  ]);
  expect((await cancel(pending)).body.status).toBe("revoked");
  expect((await cancel(pending)).body.status).toBe("revoked");
  expect(refusal(await cancel(paid))).toEqual([409, "MANDATE_ENDED"]);
  expect(await merchant.news()).toEqual(["mandate.revoked"]);
});

describe("the checkout", () => {
  it("leads a payer through the steps, and shows nothing private", async () => {
    const successUrl = "https://shop.example/thanks";
    const terms = { ...DAILY, maxCharges: 4, successUrl, metadata: { customer: "private" } };
    const [mandate, payer] = [await merchant.open(terms), shop.newPayer()];
    const page = await checkout(mandate);
    expect(page).toMatchObject({
      nextStep: "pay",
      reference: mandate.reference,
      successUrl,
      allowanceNeed: { amountRaw: String(3n * PRICE) },
      network: { contractId: splitter.contractId, token: splitter.token },
    });
    expect(page.merchant).toEqual({ slug: merchant.slug, displayName: null, avatarUrl: null });
    expect(JSON.stringify(page)).not.toContain("private");

    shop.pay(mandate, payer);
    await follow();
    expect(await checkout(mandate)).toMatchObject({ nextStep: "schedule", payer });
    shop.schedule(mandate, payer);
    await follow();
    expect(await checkout(mandate)).toMatchObject({ nextStep: null, status: "active" });
  });

  it("asks for no payment past the deadline, or to a jar that has changed hands", async () => {
    const [brief, other] = [
      await merchant.open({ endsAt: later(shop.clock(), HOUR) }),
      await merchant.open(),
    ];
    chain.passTime(2 * HOUR);
    expect([(await checkout(brief)).nextStep, (await checkout(other)).nextStep]).toEqual([
      null,
      "pay",
    ]);
    splitter.transferJar(merchant.jarId, someWallet());
    await follow();
    expect(await checkout(other)).toMatchObject({
      nextStep: null,
      jar: { status: "owned_by_another" },
    });
  });
});

it("shows payers their own schedules, and what their allowance must cover", async () => {
  const { token, wallet } = await shop.signIn();
  const payer = shop.newPayer(PRICE, wallet.address);
  await merchant.subscribe();
  const ended = await merchant.subscribe({}, payer);
  await merchant.call("POST", `/mandates/${ended.mandate.id}/cancel`);
  const active = await merchant.subscribe({ endsAt: later(shop.clock(), 10 * DAY) }, payer);
  const direct = shop.schedule(merchant, payer);
  splitter.cancelRecurring(shop.schedule(merchant, payer));
  await follow();

  const list = (query = "") =>
    shop.expectOk("GET", `/v1/memberships${query}`, { root: true, token });
  const { data, allowance } = await list();
  expect(data).toMatchObject([
    {
      scheduleId: String(direct),
      mandate: null,
      nextChargeAt: expect.any(String),
      allowanceNeed: { amountRaw: String(180n * PRICE) },
    },
    {
      scheduleId: String(active.scheduleId),
      merchant: { slug: merchant.slug },
      nextChargeAt: expect.any(String),
      allowanceNeed: { amountRaw: String(10n * PRICE) },
    },
    { mandate: { status: "revoked" }, collecting: false, allowanceNeed: null },
  ]);
  expect(allowance).toEqual({ amountRaw: String(100n * PRICE), expiresAt: expect.any(String) });
  const anyone = await shop.expectOk("GET", `/v1/memberships/${active.payer}`, { root: true });
  expect(anyone.data).toEqual(data.map((membership) => ({ ...membership, mandate: null })));

  shop.rpc.faults.failNext({ httpStatus: 503 }, { times: Infinity });
  const rest = await list(`?cursor=${(await list("?limit=1")).nextCursor}`);
  const stored = data.slice(1).map(({ scheduleId }) => ({ scheduleId }));
  expect(rest).toMatchObject({ data: stored, nextCursor: null, allowance: null });
});

it("sums a creator's active members by the month", async () => {
  const { payer } = await merchant.subscribe({ interval: "month" });
  await merchant.subscribe(DAILY, payer);
  await merchant.open(DAILY);
  expect(await merchant.call("GET", "/analytics/members")).toEqual({
    activeMembers: 1,
    activeMandates: 2,
    monthlyAmountRaw: String(31n * PRICE),
  });
});

it.each(["/charges", "/mandates", "/events"])("refuses a filter that %s lacks", async (path) => {
  const { status, body } = await merchant.request("GET", `${path}?from=2027-01-01`);
  expect([status, body.error.message]).toEqual([400, expect.stringContaining("from")]);
});
