// Paying in an unkind world: wallets in windows, ledgers five seconds apart, and a network that fails.
import { Keypair } from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { LEDGER_INTERVAL } from "../../src/sandbox/chain/local-chain.ts";
import { startSite } from "./site.ts";
import { approveIn, openWindow, windowWallets } from "./window-wallets.ts";

const DOLLAR = 10_000_000n;
const FUNDS = 100n * DOLLAR;
const UNSETTLED = "we do not know yet whether it went through";

let site, ada, ledgers;
beforeAll(async () => {
  const collector = Keypair.random();
  site = await startSite({ settings: { COLLECTOR_SECRET_KEY: collector.secret() } });
  site.chain.accounts.fund(collector.publicKey());
  site.chain.skipLedgers(1000);
  site.chain.closeOnSend = false;
  ledgers = setInterval(() => site.chain.closeLedger(), LEDGER_INTERVAL);
  ada = await site.person("ada", { displayName: "Ada" });
});
afterAll(() => {
  clearInterval(ledgers);
  return site.close();
});

/** A funded visitor at `path`, with no wallet connected. `sends` counts what leaves their page. */
async function visit(path, { fakeClock = false, refusals = ["net::ERR_"] } = {}) {
  const key = Keypair.random();
  const token = site.splitter.tokenContract;
  site.chain.accounts.fund(key.publicKey());
  token.mint(key.publicKey(), FUNDS);
  async function before(tab) {
    if (fakeClock) await tab.clock.install();
    await windowWallets(key, site.chain.passphrase)(tab);
  }
  const page = await site.open(path, { before, refusals });
  let sends = 0;
  page.context().on("request", (request) => (sends += Number(isSend(request))));
  return { page, sends: () => sends, spent: () => FUNDS - token.balance(key.publicKey()) };
}

const isSend = (request) => request.postData()?.includes('"sendTransaction"') ?? false;

/** Presses `button` and connects, up to where the fee shows. */
async function review(page, button, wallet = "Albedo") {
  await page.press(button);
  await approveIn(page, wallet);
  await page.shows("Network fee");
}

/** The relay is out of reach from the next send on, which either arrives first or does not. */
async function cutAtSend(page, { arrives }) {
  let isCut = false;
  await page.context().route("**/rpc", async (route) => {
    if (!isCut && !isSend(route.request())) return route.continue();
    if (!isCut && arrives) await route.fetch();
    isCut = true;
    return route.abort();
  });
  return { isCut: () => isCut, mend: () => page.context().unroute("**/rpc") };
}

const order = () =>
  site.expectOk("POST", "/v1/mandates", {
    root: true,
    token: ada.token,
    body: { amountRaw: String(5n * DOLLAR) },
  });

describe("a wallet in a window", () => {
  it.each(["Albedo", "xBull"])("%s connects and tips, on a press each", async (wallet) => {
    const { page, spent } = await visit("/ada");
    await review(page, "Tip $5.00", wallet);
    expect(await page.getByLabel("Amount").isDisabled()).toBe(true);
    await approveIn(page);
    await page.shows("Your $5.00 tip to Ada went through.");
    await page.reload();
    await page.shows("Your $5.00 tip to Ada went through.");
    expect(spent()).toBe(5n * DOLLAR);
  });

  it("signs in, after one that cannot and a window that was closed", async () => {
    // After a closed window, xBull's library goes on listening, and fails on the next one's messages.
    const { page } = await visit("/onboarding", { refusals: ["Decrypted message is null"] });
    await page.press("Sign in");
    await approveIn(page, "Albedo");
    await page.press("Confirm in your wallet");
    await page.shows("This wallet can pay, but cannot sign in.");

    await page.press("Sign in");
    await approveIn(page, "xBull");
    await (await openWindow(page)).close();
    await page.shows("You declined this in your wallet");

    await page.press("Sign in");
    await approveIn(page, "xBull");
    await approveIn(page);
    await page.shows("Choose your name");
  });

  it("has its signature dropped once the visitor has cancelled", async () => {
    const { page, sends, spent } = await visit("/ada");
    await review(page, "Tip $5.00");
    const window = await openWindow(page);
    await page.press("Cancel");
    await window.approve();

    await page.getByLabel("Amount").fill("2");
    await page.press("Tip $2.00");
    await approveIn(page);
    await page.shows("Thank you!");
    expect([sends(), spent()]).toEqual([1, 2n * DOLLAR]);
  });

  it("sends nothing for an order that was cancelled while it was open", async () => {
    const { id } = await order();
    const { page, sends, spent } = await visit(`/checkout/${id}`);
    await review(page, "Pay $5.00");
    const window = await openWindow(page);
    await site.expectOk("POST", `/v1/mandates/${id}/cancel`, { root: true, token: ada.token });
    await window.approve();
    await page.shows("This checkout was cancelled");
    const { latestLedger } = site.chain;
    await expect.poll(() => site.chain.latestLedger).toBeGreaterThan(latestLedger + 1);
    expect([sends(), spent()]).toEqual([0, 0n]);
  });
});

describe("a network that fails", () => {
  it("before the press is an error at once, and nothing is sent on its return", async () => {
    const { page, sends, spent } = await visit("/ada");
    await page.shows("Live");
    await page.context().setOffline(true);
    await page.press("Tip $5.00");
    await page.shows("The server cannot be reached.");
    await page.context().setOffline(false);

    await page.getByLabel("Amount").fill("2");
    await review(page, "Tip $2.00");
    await approveIn(page);
    await page.shows("Thank you!");
    expect([sends(), spent()]).toEqual([1, 2n * DOLLAR]);
  });

  it("by hanging can be cancelled, and runs into a deadline", async () => {
    const { page } = await visit("/ada", { fakeClock: true });
    await review(page, "Tip $5.00");
    await page.press("Cancel");
    await page.route("**/rpc", () => undefined);
    await Promise.all([page.waitForRequest("**/rpc"), page.press("Tip $5.00")]);
    await page.press("Cancel");

    await Promise.all([page.waitForRequest("**/rpc"), page.press("Tip $5.00")]);
    await page.clock.fastForward(MINUTE);
    await page
      .getByRole("alert")
      .getByText(/try again/i)
      .waitFor();
    await page.unroute("**/rpc");
    await page.press("Tip $5.00");
    await page.shows("Network fee");
  });

  it("while the wallet is open drops the signature, as leaving the page does", async () => {
    const { page, sends, spent } = await visit("/ada");
    await review(page, "Tip $5.00");
    const first = await openWindow(page);
    await page.route("**/api/**", (route) => route.abort());
    await first.approve();
    await page.shows("cannot be reached");
    await page.unroute("**/api/**");

    await page.press("Tip $5.00");
    const second = await openWindow(page);
    await page.getByRole("link", { name: "Memberships" }).click();
    await page.shows("No memberships");
    await second.approve();
    await page.goBack();
    await page.getByLabel("Amount").fill("2");
    await page.press("Tip $2.00");
    await approveIn(page);
    await page.shows("Thank you!");
    expect([sends(), spent()]).toEqual([1, 2n * DOLLAR]);
  });

  const ways = {
    "a tip": async () => ({ path: "/ada", button: "Tip $5.00", end: "Thank you!" }),
    "an order": async () => {
      const path = `/checkout/${(await order()).id}`;
      return { path, button: "Pay $5.00", end: "Payment complete" };
    },
    "a monthly tip": async () => ({
      path: "/ada",
      async begin(page) {
        await page.getByRole("radio", { name: "Monthly" }).check();
        await page.press("Tip $5.00 monthly");
      },
      button: "Pay $5.00",
      end: "Approve the allowance",
    }),
  };

  it.each(Object.keys(ways))("just after %s is sent offers no second one", async (way) => {
    const { path, begin, button, end } = await ways[way]();
    const { page, sends, spent } = await visit(path, { fakeClock: true });
    await begin?.(page);
    await review(page, button);
    const { isCut, mend } = await cutAtSend(page, { arrives: true });
    await approveIn(page);
    await expect.poll(isCut).toBe(true);

    await page.clock.fastForward(10 * MINUTE);
    await page.shows(UNSETTLED);
    await page.reload();
    await page.shows(UNSETTLED);
    expect(await page.getByRole("button", { name: button }).count()).toBe(0);
    await mend();
    await page.shows(end);
    expect([sends(), spent()]).toEqual([1, 5n * DOLLAR]);
  });

  it("just before the send leaves it to a press, in any tab", async () => {
    const { page, sends, spent } = await visit("/ada");
    await page.getByLabel("Amount").fill("7");
    await review(page, "Tip $7.00");
    const { mend } = await cutAtSend(page, { arrives: false });
    await approveIn(page);
    await page.shows(UNSETTLED);
    await page.audit("tip-unsettled");
    await mend();

    const other = await page.context().newPage();
    await other.goto("/ada");
    await other.getByText("Confirming…").waitFor();
    expect(await other.getByLabel("Amount").inputValue()).toBe("7");
    await other.waitForResponse("**/rpc");
    expect([sends(), spent()]).toEqual([1, 0n]);

    await page.press("Send it again");
    await page.shows("Your $7.00 tip");
    await other.getByText("Your $7.00 tip").waitFor();
    expect(spent()).toBe(7n * DOLLAR);
  });

  it.each([
    ["the transaction has expired", false, "Nothing was paid: try again."],
    ["the node has forgotten those ledgers", true, "Look in your wallet's history"],
  ])("until %s says only what the node can know", async (_until, isForgotten, told) => {
    const { page, sends, spent } = await visit("/ada");
    await review(page, "Tip $5.00");
    const { isCut, mend } = await cutAtSend(page, { arrives: false });
    await approveIn(page);
    await expect.poll(isCut).toBe(true);
    site.chain.passTime(4 * MINUTE);
    if (isForgotten) site.chain.forgetBefore(site.chain.latestLedger);
    await mend();
    await page.reload();
    await page.shows(told);
    await page.getByRole("button", { name: "Tip $5.00" }).waitFor();
    expect([sends(), spent()]).toEqual([1, 0n]);
  });
});
