import { Keypair } from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { STROOPS_PER_XLM } from "../../src/sandbox/chain/transactions/accounts.ts";
import { startSite } from "./site.ts";

const DOLLAR = 10_000_000n;
const stranger = () => Keypair.random().publicKey();
const drummer = stranger();

let site, ada, token;
beforeAll(async () => {
  site = await startSite();
  token = site.splitter.tokenContract;
  ada = await site.person("ada", {
    displayName: "Ada Lindqvist",
    bio: "Songs from a small room in Malmö. Every tip goes toward the next record.",
    splits: (own) => [
      { to: own, bps: 8000 },
      { to: drummer, bps: 2000 },
    ],
  });
  for (const message of ["For the next album", "", "That bass line, though"]) tipAda(message);
});
afterAll(() => site.close());

function tipAda(message) {
  site.splitter.tip({ from: stranger(), jarId: "@ada", amount: 5n * DOLLAR, message });
  site.chain.closeLedger();
}

/** A visitor whose account exists, so that the test wallet adds nothing to it. */
async function visitorWith(balance) {
  const visitor = await site.person();
  site.chain.accounts.fund(visitor.address);
  token.mint(visitor.address, balance);
  return visitor;
}

it("loads under 100 KB of compressed JavaScript", async () => {
  const page = await site.open("/ada");
  await page.shows("Live");
  const sizes = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith(".js"))
      .map(({ encodedBodySize }) => encodedBodySize),
  );
  const total = sizes.reduce((sum, size) => sum + size, 0);
  expect(total).toBeGreaterThan(10_000);
  expect(total).toBeLessThan(100_000);
});

it("takes a newcomer's tip, pays each share, and shows it in the feed", async () => {
  const page = await site.open("/@Ada");
  await page.shows("That bass line, though");
  await page.audit("tip");
  expect(await page.title()).toBe("Support Ada Lindqvist · Ledgerbell");

  await page.getByLabel("Amount").fill("2,50");
  await page.getByLabel("Message").fill("<b>Encore</b> ☕");
  await page.press("Tip $2.50");
  await page.shows("Test wallet");
  await page.audit("wallet-picker");
  await page.press("Test wallet");
  await page.shows(/Network fee: at most 0\.0\d+ XLM/);
  await page.audit("tip-review");
  await page.press("Confirm in your wallet");

  await page.shows("Your $2.50 tip to Ada Lindqvist went through.");
  expect([token.balance(ada.address), token.balance(drummer)]).toEqual([20_000_000n, 5_000_000n]);
  await page.getByRole("listitem").getByText("<b>Encore</b> ☕").waitFor();
  await page.audit("tip-sent");
});

it("offers no monthly tip on a server that has no collector", async () => {
  const page = await site.open("/ada");
  await page.shows("Live");
  await page.waitForLoadState("networkidle");
  expect(await page.getByRole("radio", { name: "Monthly" }).count()).toBe(0);
});

it("questions an ambiguous amount, and counts a message in bytes", async () => {
  const page = await site.open("/ada");
  await page.getByLabel("Amount").fill("1,000");
  await page.getByLabel("Message").fill("🎸".repeat(71));
  await page.press("Tip");
  await page.shows("Too long: remove 4 bytes.");
  await page.audit("tip-errors");
  await page.press("I mean $1000");
  await page.press("Tip $1,000.00");
  expect(await page.getByRole("dialog").count()).toBe(0);
});

it("explains too little balance, no trustline, and too little XLM", async () => {
  const visitor = await visitorWith(3n * DOLLAR);
  const page = await site.open("/ada", { as: visitor });
  await page.press("Tip $5.00");
  await page.shows("Your wallet holds $3.00 in USDC, and this needs $5.00.");

  token.setTrustline(visitor.address, false);
  await page.getByRole("radio", { name: "$2", exact: true }).check();
  await page.press("Tip $2.00");
  await page.shows("Your wallet has no USDC trustline yet.");

  token.setTrustline(visitor.address, true);
  site.chain.accounts.get(visitor.address).balance = 10_000_000n;
  await page.press("Tip $2.00");
  await page.shows("too little XLM");
  expect(token.balance(visitor.address)).toBe(3n * DOLLAR);
});

it("explains a wallet on the wrong network, and a refusal", async () => {
  const { address } = await visitorWith(10n * DOLLAR);
  // Answers as Freighter's extension does.
  const freighter = (publicKey) => {
    window.walletNetwork = "Test SDF Network ; September 2015";
    addEventListener("message", ({ data: { source, type, messageId } }) => {
      if (source !== "FREIGHTER_EXTERNAL_MSG_REQUEST") return;
      const declined = { apiError: { code: -4, message: "The user rejected this request." } };
      postMessage({
        source: "FREIGHTER_EXTERNAL_MSG_RESPONSE",
        messagedId: messageId,
        isConnected: true,
        publicKey,
        networkDetails: { networkPassphrase: window.walletNetwork },
        ...(type === "SUBMIT_TRANSACTION" && declined),
      });
    });
  };
  const page = await site.open("/ada", { before: (tab) => tab.addInitScript(freighter, address) });
  await page.press("Tip $5.00");
  await page.press("Freighter");
  await page.shows("Your wallet is on another network.");

  await page.evaluate((network) => (window.walletNetwork = network), site.chain.passphrase);
  await page.sign("Tip $5.00");
  await page.shows("You declined this in your wallet");
});

it("pays once when the answer to a send is lost", async () => {
  const visitor = await visitorWith(20n * DOLLAR);
  const page = await site.open("/ada", { as: visitor, refusals: [502] });
  await page.route("**/rpc", async (route) => {
    if (route.request().postDataJSON().method !== "sendTransaction") return route.continue();
    await route.fetch();
    return route.fulfill({ status: 502 });
  });
  await page.sign("Tip $5.00");
  await page.shows("Thank you!");
  expect(token.balance(visitor.address)).toBe(15n * DOLLAR);
});

it("says what moves when the payer has a share of the jar", async () => {
  const splits = (own) => [
    { to: own, bps: 3333 },
    { to: drummer, bps: 6667 },
  ];
  const owner = await site.person("duo", { splits });
  const page = await site.open("/duo", { as: owner });
  await page.getByLabel("Amount").fill("10");
  await page.press("Tip $10.00");
  await page.shows("$6.667 leaves your wallet. The other $3.333 is your own share");
  const before = token.balance(owner.address);
  await page.press("Confirm in your wallet");
  await page.shows("Your $6.667 tip to @duo went through.");
  expect(before - token.balance(owner.address)).toBe(66_670_000n);
});

it("warns of a fee that pays rent, and refuses one beyond reason", async () => {
  const page = await site.open("/ada", { as: await visitorWith(10n * DOLLAR) });
  onTestFinished(() => void (site.chain.queue.rent = 0n));
  site.chain.queue.rent = 19n * STROOPS_PER_XLM;
  await page.press("Tip $5.00");
  await page.shows(/at most 19\.0\d+ XLM\. That is far more than usual/);
  await page.audit("tip-high-fee");
  await page.press("Cancel");

  site.chain.queue.rent = 300n * STROOPS_PER_XLM;
  await page.press("Tip $5.00");
  await page.shows("this page offers at most 50.00 XLM");
});

it("asks no signature of an account that needs several", async () => {
  const visitor = await visitorWith(10n * DOLLAR);
  site.chain.thresholds.set(visitor.address, { master: 1, medium: 2 });
  const page = await site.open("/ada", { as: visitor });
  await page.press("Tip $5.00");
  await page.shows("This account needs more than one signature");
});

it("warns at a subscription's checkout that no collector runs", async () => {
  const body = { amountRaw: String(5n * DOLLAR), interval: "month" };
  const { id } = await site.expectOk("POST", "/v1/mandates", {
    root: true,
    token: ada.token,
    body,
  });
  const page = await site.open(`/checkout/${id}`);
  await page.shows("This site is not collecting subscriptions now.");
  await page.audit("checkout-uncollected");
});

it("resumes the feed after a dropped connection, with each tip once", async () => {
  const sockets = [];
  const before = (tab) =>
    tab.routeWebSocket(/\/ws/, (socket) => sockets.push([socket, socket.connectToServer()]));
  const page = await site.open("/ada", { before });
  await page.shows("Live");
  tipAda("Before the drop");
  await page.shows("Before the drop");
  for (const end of sockets[0]) await end.close();
  tipAda("During the drop");
  await page.shows("During the drop");
  expect(await page.getByText(/the drop$/).allTextContents()).toEqual([
    "During the drop",
    "Before the drop",
  ]);
});

it("stops a tip from a page whose jar has changed hands since it was opened", async () => {
  const visitor = await visitorWith(10n * DOLLAR);
  await site.person("sold");
  const page = await site.open("/sold", { as: visitor });
  await page.shows("Live");
  await page.waitForLoadState("networkidle");
  site.splitter.transferJar("@sold", stranger());
  site.chain.closeLedger();
  const status = async () => (await site.expectOk("GET", "/creators/sold")).creator.jar.status;
  await expect.poll(status).toBe("owned_by_another");

  await page.press("Tip $5.00");
  await page.shows("Tips are turned off");
  expect(token.balance(visitor.address)).toBe(10n * DOLLAR);
  await page.audit("tip-closed");
});

it("offers no tip to an unregistered jar, and no page for an unknown name", async () => {
  const { token } = await site.person();
  await site.expectOk("POST", "/creators/claim", { token, body: { slug: "early" } });
  const page = await site.open("/early", { refusals: [404] });
  await page.shows("Not taking tips yet");
  expect(await page.getByRole("button", { name: /Tip/ }).count()).toBe(0);

  await page.goto("/nobody");
  await page.shows("Page not found");
  await page.audit("not-found");
});

it("restores an archived jar on the way, on a chain whose clock is ahead", async () => {
  const visitor = await visitorWith(10n * DOLLAR);
  site.chain.passTime(DAY);
  site.splitter.archiveJar("@ada");
  const page = await site.open("/ada", { as: visitor });
  await page.press("Tip $5.00");
  await page.shows("so it is restored first");
  await page.press("Confirm in your wallet");
  await page.getByText("so it is restored first").waitFor({ state: "detached" });
  await page.press("Confirm in your wallet");
  await page.shows("Thank you!");
  expect(token.balance(visitor.address)).toBe(5n * DOLLAR);
});
