import { afterAll, beforeAll, expect, it } from "vitest";
import { testWallet } from "../support/wallet.ts";
import { startSite } from "./site.ts";

let site;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.close());

const PRICE = 50_000_000n;

function open({ token }, terms = {}) {
  const body = { amountRaw: String(PRICE), ...terms };
  return site.expectOk("POST", "/v1/mandates", { root: true, token, body });
}

/** Resolves once the server has seen the mandate reach `status`. */
async function pay({ token }, { id, jarId, reference: message, periodLedgers }, status) {
  const from = testWallet().address;
  site.splitter.tip({ from, jarId, amount: PRICE, message });
  if (periodLedgers) {
    site.splitter.createRecurring({
      supporter: from,
      jarId,
      amount: PRICE,
      periodLedgers,
      message,
    });
  }
  site.chain.closeLedger();
  const read = () => site.expectOk("GET", `/v1/mandates/${id}`, { root: true, token });
  await expect.poll(read, { timeout: 20_000 }).toMatchObject({ status });
}

it("leaves one key that works after a lost answer and a double click", async () => {
  const owner = await site.person("keys");
  const { token } = owner;
  const page = await site.open("/dashboard/keys", { as: owner, refusals: [502, 404] });
  await page.press("Create a key");
  await page.getByLabel("Name").fill("My shop");
  const loseAnswer = async (route) => {
    await route.fetch();
    await route.fulfill({ status: 502 });
  };
  await page.route("**/api/v1/api-keys", loseAnswer, { times: 1 });
  await page.press("Create");
  await page.getByRole("alert").waitFor();
  await page.getByRole("button", { name: "Create", exact: true }).dblclick();
  const key = await page.getByRole("group", { name: "Secret" }).locator("code").textContent();
  const { apiKeys } = await site.expectOk("GET", "/api-keys", { token });
  expect(apiKeys).toMatchObject([{ lastFour: key.slice(-4) }]);

  await page.reload();
  await page.press("Revoke");
  await site.expectOk("DELETE", `/api-keys/${apiKeys[0].id}`, { token });
  await page.press("Revoke key");
  await page.shows("No keys yet");
});

it("shows income to the cent, and why a charge was skipped in words", async () => {
  const owner = await site.person("weekly");
  await pay(owner, await open(owner, { interval: "week" }), "active");
  const page = await site.open("/dashboard/members", { as: owner });
  await page.shows(/^\$21\.43$/);
  await page.press("View");
  await page.press("Cancel membership");
  await page.press("Yes, cancel it");
  await page.shows("You cancelled");
  await page.audit("cancelled-membership");
});

it("shows an order as paid, when it was paid before a cancellation arrived", async () => {
  const owner = await site.person("bakery");
  const order = await open(owner);
  const page = await site.open("/dashboard/members", { as: owner, refusals: [409] });
  await page.press("View");
  await page.press("Cancel order");
  await pay(owner, order, "completed");
  await page.press("Yes, cancel it");
  await page.getByRole("dialog").getByText("Completed", { exact: true }).waitFor({ timeout: 8000 });
  await page.getByRole("dialog").getByText("Paid", { exact: true }).waitFor();
});
