import { Keypair } from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { shortAddress } from "../../src/platform/words.ts";
import { startSite } from "./site.ts";

const DOLLAR = 10_000_000n;
const PRICE = 12n * DOLLAR;
const FUNDS = 200n * DOLLAR;
const MONTH_LEDGERS = 518_400;
const MONTHLY = { interval: "month" };

let site, shop, token;
beforeAll(async () => {
  const collector = Keypair.random();
  site = await startSite({
    settings: { COLLECTOR_SECRET_KEY: collector.secret(), JWT_EXPIRES_IN: "10y" },
  });
  site.chain.accounts.fund(collector.publicKey());
  // Keeps the measured close time at five seconds, however slowly the tests run.
  site.chain.skipLedgers(1000);
  token = site.splitter.tokenContract;
  shop = await site.person("kiln", { displayName: "Kiln Coffee" });
});
afterAll(() => site.close());

const call = (method, path, { token } = shop, body?) =>
  site.expectOk(method, `/v1${path}`, { root: true, token, body });

const open = (terms = {}, merchant = shop) =>
  call("POST", "/mandates", merchant, {
    amountRaw: String(PRICE),
    description: "Two bags of the house roast",
    cancelUrl: `${site.url}/?cart`,
    ...terms,
  });

const visit = ({ checkoutUrl }, as, more = {}) =>
  site.open(new URL(checkoutUrl).pathname, { as, ...more });

async function charges({ id }) {
  const { data } = await call("GET", `/charges?mandateId=${id}`);
  return data.map(({ status }) => status).reverse();
}

async function newPayer() {
  const payer = await site.person();
  site.chain.accounts.fund(payer.address);
  token.mint(payer.address, FUNDS);
  const spent = () => FUNDS - token.balance(payer.address);
  return { ...payer, spent, allowance: () => token.allowance(payer.address, spender()) };
}

const spender = () => site.splitter.contractId;

function pay({ jarId, reference: message }, { address: from }) {
  site.splitter.tip({ from, jarId, amount: PRICE, message });
  site.chain.closeLedger();
}

function schedule({ address: supporter }, terms) {
  const defaults = { jarId: shop.jarId, amount: PRICE, periodLedgers: MONTH_LEDGERS, message: "" };
  const { id } = site.splitter.createRecurring({ supporter, ...defaults, ...terms });
  site.chain.closeLedger();
  return id;
}

async function subscribe(payer, terms) {
  const mandate = await open({ ...MONTHLY, ...terms });
  pay(mandate, payer);
  const scheduleId = schedule(payer, { message: mandate.reference });
  await expect.poll(() => charges(mandate)).toEqual(["succeeded", "scheduled"]);
  return { ...mandate, scheduleId };
}

const isSend = (route) => route.request().postDataJSON().method === "sendTransaction";

describe("checkout", () => {
  it("takes a newcomer's order by keyboard, and returns to the shop", async () => {
    const order = await open({ successUrl: `${site.url}/?paid` });
    const page = await visit(order, undefined);
    const back = page.getByRole("link", { name: "Back to Kiln Coffee" });
    expect(await back.getAttribute("href")).toBe(`${site.url}/?cart`);
    await page.audit("checkout-order");

    await back.press("Tab");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Test wallet" }).press("Enter");
    await page.locator(":focus", { hasText: "Confirm in your wallet" }).press("Enter");
    await page.waitForURL("**/?paid");
    expect(await charges(order)).toEqual(["succeeded"]);

    await page.goto(order.checkoutUrl);
    await page.shows("Payment complete");
    await page.audit("checkout-paid");
  });

  it("resumes a subscription after reloads and a refusal, and is collected a month on", async () => {
    const payer = await newPayer();
    token.approve({ from: payer.address, spender: spender(), amount: 7n * DOLLAR });
    const mandate = await open({ ...MONTHLY, maxCharges: 3 });
    const page = await visit(mandate, payer);

    // The payment is sent, and the page is gone before either it or the server knows.
    await page.route("**/rpc", (route) => (isSend(route) ? route.fetch() : route.continue()));
    const stale = await call("GET", `/checkout/${mandate.id}`);
    await page.sign("Pay $12.00");
    await expect.poll(payer.spent).toBe(PRICE);
    await page.unroute("**/rpc");
    await page.route("**/v1/checkout/*", (route) => route.fulfill({ json: stale }));
    await page.reload();
    await page.shows("With the $7.00 that you allow already, your wallet will show $31.00.");
    await page.unroute("**/v1/checkout/*");
    await page.audit("checkout-allowance");

    const account = site.chain.accounts.get(payer.address);
    const { balance } = account;
    account.balance = DOLLAR;
    await page.press("Approve the allowance");
    await page.shows("too little XLM");
    site.chain.accounts.get(payer.address).balance = balance;
    await page.sign("Approve the allowance");
    await page.shows("Start the schedule");
    await page.reload();
    token.approve({ from: payer.address, spender: spender(), amount: 7n * DOLLAR });
    site.chain.closeLedger();
    await page.press("Start the schedule");
    await page.shows("Your allowance has expired or been lowered.");
    await page.sign("Approve the allowance");
    await page.sign("Start the schedule");
    await page.shows("You are subscribed");
    expect([payer.spent(), payer.allowance()]).toEqual([PRICE, 31n * DOLLAR]);

    site.chain.passTime(30 * DAY);
    await expect.poll(() => charges(mandate)).toEqual(["succeeded", "succeeded", "scheduled"]);
    expect(payer.spent()).toBe(2n * PRICE);
  });

  it("sends nothing for what another device has paid, and goes on only with that wallet", async () => {
    const [payer, other] = [await newPayer(), await newPayer()];
    const mandate = await open(MONTHLY);
    const page = await visit(mandate, other);
    await page.shows("Pay $12.00");
    await page.route("**/rpc", (route) => (pay(mandate, payer), route.continue()), { times: 1 });
    await page.press("Pay $12.00");
    await page.shows("This checkout has moved on");
    await page.shows("began this subscription, and only it can finish it.");
    await page.press("Approve the allowance");
    await page.shows("This needs the account");
    expect([other.spent(), other.allowance()]).toEqual([0n, 0n]);
  });

  it("takes no payment from a wallet that shares in the jar, or to a jar that was sold", async () => {
    const partner = await newPayer();
    const splits = (own) => [own, partner.address].map((to) => ({ to, bps: 5000 }));
    const seller = await site.person("seller", { splits });
    const page = await visit(await open({}, seller), partner);
    await page.press("Pay $12.00");
    await page.shows("so its payment would not count");

    site.splitter.transferJar(seller.jarId, shop.address);
    site.chain.closeLedger();
    await page.press("Pay $12.00");
    await page.shows("Payments are turned off");
    expect(partner.spent()).toBe(0n);
  });

  it("does not send again a payment that never arrived, once its order is cancelled", async () => {
    const [payer, order] = [await newPayer(), await open()];
    const page = await visit(order, payer, { refusals: ["net::ERR_"] });
    await page.route("**/rpc", (route) => (isSend(route) ? route.abort() : route.continue()));
    await page.sign("Pay $12.00");
    await page.shows("Send it again");
    await page.unroute("**/rpc");

    await call("POST", `/mandates/${order.id}/cancel`);
    await page.press("Send it again");
    await page.shows("so it was not sent again");
    expect(payer.spent()).toBe(0n);
  });

  /** A subscription with only its schedule left to sign. `meanwhile` runs as that is sent. */
  async function finish(meanwhile) {
    const [payer, mandate] = [await newPayer(), await open(MONTHLY)];
    pay(mandate, payer);
    const page = await visit(mandate, payer);
    await page.sign("Approve the allowance");
    await page.shows("Start the schedule");
    await page.route("**/rpc", async (route) => {
      if (isSend(route)) await meanwhile(mandate, page);
      await route.continue();
    });
    await page.sign("Start the schedule");
    return { page, payer, mandate };
  }

  it("says that a schedule is left on the network if its checkout ended first", async () => {
    const { page } = await finish(({ id }) => call("POST", `/mandates/${id}/cancel`));
    await page.shows("its schedule did not count");
    await page.getByRole("link", { name: "Manage your memberships" }).click();
    await page.shows("anyone else can until you cancel its schedule");
  });

  it("calls nothing expired while the server has yet to read what was in time", async () => {
    let behind;
    const fallBehind = (tab) =>
      tab.route("**/v1/checkout/*", (route) => route.fulfill({ json: behind }));
    const { page, payer, mandate } = await finish(async ({ id }, tab) => {
      behind = { ...(await call("GET", `/checkout/${id}`)), nextStep: null };
      await fallBehind(tab);
    });
    await page.shows("Finishing…");
    await page.waitForResponse("**/v1/checkout/*");
    const elsewhere = await visit(mandate, payer, { before: fallBehind });
    await elsewhere.shows("If you finished in time, do not pay again");
    expect(await page.getByText("Finishing…").count()).toBe(1);

    await page.unroute("**/v1/checkout/*");
    await page.shows("You are subscribed");
  });

  it("does not call a payment uncounted while its order waits for missed ledgers", async () => {
    const [payer, order] = [await newPayer(), await open()];
    const unpaid = await call("GET", `/checkout/${order.id}`);
    const page = await visit(order, payer);
    await page.sign("Pay $12.00");
    await page.shows("Payment complete");

    const json = { ...unpaid, nextStep: null, followedLedger: site.chain.latestLedger };
    await page.route("**/v1/checkout/*", (route) => route.fulfill({ json }));
    await page.reload();
    await page.shows("If you finished in time, do not pay again");
    await page.unroute("**/v1/checkout/*");
    await page.shows("Payment complete");
  });

  it("says whose subscription a link is", async () => {
    const [payer, other] = [await newPayer(), await newPayer()];
    const mandate = await subscribe(payer);
    const wallet = `the wallet ${shortAddress(payer.address)}`;

    const others = await visit(mandate, other);
    await others.shows("This is another wallet’s subscription");
    await others.shows(`It belongs to ${wallet}`);
    await others.audit("checkout-anothers");
    const strangers = await visit(mandate, undefined);
    await strangers.shows("This subscription is active");
    await strangers.shows(wallet);
    await (await visit(mandate, payer)).shows("You are subscribed");
  });

  it("says that a link is cancelled, expired or unknown", async () => {
    const payer = await newPayer();
    const [cancelled, halfDone] = [await open(), await open(MONTHLY)];
    await call("POST", `/mandates/${cancelled.id}/cancel`);
    pay(halfDone, payer);
    site.chain.passTime(2 * DAY);

    const page = await visit(cancelled, payer, { refusals: [404] });
    await page.shows("This checkout was cancelled");
    await page.goto(halfDone.checkoutUrl);
    await page.shows("This checkout has expired");
    await page.shows("The first payment of $12.00 went through");
    await page.audit("checkout-expired");
    await page.goto("/checkout/man_nothing");
    await page.shows("Page not found");
  });
});

it("renews the allowance, and cancels live, ended and uncollected schedules", async () => {
  const payer = await newPayer();
  const live = await subscribe(payer, { description: "Coffee club" });
  const ended = await subscribe(payer, { description: "Tasting course" });
  const direct = schedule(payer, { amount: 3n * DOLLAR });
  await call("POST", `/mandates/${ended.id}/cancel`);
  await expect.poll(async () => (await call("GET", "/memberships", payer)).data.length).toBe(3);

  const page = await site.open("/memberships", { as: payer });
  await page.shows("Your allowance does not cover your next charges.");
  await page.audit("memberships");
  await page.sign("Renew the allowance");
  await page.shows("Your allowance is renewed.");
  expect(payer.allowance()).toBe(6n * (PRICE + 3n * DOLLAR));

  for (const [text, id] of [
    ["Ended", ended.scheduleId],
    ["$3.00 every month", direct],
    ["Coffee club", live.scheduleId],
  ]) {
    const card = page.locator("section", { hasText: text });
    await card.getByRole("button", { name: /^Cancel \$/ }).click();
    if (id === direct) await page.audit("memberships-cancel");
    await page.sign("Cancel the schedule");
    await card.waitFor({ state: "detached" });
    expect(() => site.splitter.schedule(id)).toThrow();
  }
  await expect.poll(() => charges(live)).toEqual(["succeeded", "skipped"]);
  await page.shows("No memberships");
  await page.sign("Remove the allowance");
  await expect.poll(payer.allowance).toBe(0n);
});

it("asks for a wallet, and recovers from a list that failed to load", async () => {
  const page = await site.open("/memberships", { refusals: [429] });
  await page.route("**/v1/memberships/*", (route) => route.fulfill({ status: 429 }), { times: 1 });
  await page.press("Connect");
  await page.press("Test wallet");
  await page.press("Try again");
  await page.shows("No memberships");
  await Promise.all([page.waitForResponse("**/v1/memberships"), page.sign("Sign in for details")]);
  await page.shows("No memberships");
  await page.audit("memberships-empty");
});

it("tells a monthly supporter who shares in the jar what really moved", async () => {
  const partner = await newPayer();
  const splits = (own) => [own, partner.address].map((to) => ({ to, bps: 5000 }));
  await site.person("duo", { displayName: "Duo", splits });
  const page = await site.open("/duo", { as: partner });
  await page.getByRole("radio", { name: "Monthly" }).check();
  await page.press("Tip $5.00 monthly");
  await page.sign("Pay $5.00");
  await page.shows("$2.50 was paid from");
  await page.sign("Approve the allowance");
  await page.sign("Start the schedule");
  await page.shows("You now give Duo $2.50 every month.");
  expect(partner.spent()).toBe(25_000_000n);
});

it("takes a monthly tip across a reload, and collects it a month on", async () => {
  const payer = await newPayer();
  const page = await site.open("/kiln", { as: payer });
  await page.getByRole("radio", { name: "Monthly" }).check();
  await page.getByLabel("Amount").fill("0.25");
  await page.press("Tip $0.25 monthly");
  await page.shows("A monthly tip is at least $0.50.");
  await page.getByLabel("Amount").fill("4");
  await page.press("Tip $4.00 monthly");
  await page.sign("Pay $4.00");
  await page.shows("Approve the allowance");
  await page.reload();
  await page.shows("take up to $24.00 in all");
  await page.audit("tip-monthly");
  await page.sign("Approve the allowance");
  await page.sign("Start the schedule");
  await page.shows("You now give Kiln Coffee $4.00 every month.");

  site.chain.passTime(30 * DAY);
  const membership = async () => (await call("GET", "/memberships", payer)).data[0]?.mandate;
  await expect.poll(membership).toMatchObject({ status: "active" });
  expect(payer.spent()).toBe(8n * DOLLAR);

  // A wallet that has not signed in can cancel too.
  await page.evaluate(() => localStorage.removeItem("ledgerbell.session"));
  await page.goto("/memberships");
  await page.shows("Sign in for details");
  await page.getByRole("button", { name: /^Cancel \$4/ }).click();
  await page.sign("Cancel the schedule");
  await expect.poll(membership).toBeUndefined();
});
