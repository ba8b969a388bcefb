import { afterAll, beforeAll, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../src/platform/clock.ts";
import { LEDGERS_A_DAY } from "../billing/shop.ts";
import { ADMIN_TOKEN, answering } from "../admin/world.ts";
import { startReceiver } from "../support/receiver.ts";
import { startSite } from "./site.ts";

let site;
beforeAll(async () => {
  site = await startSite({ settings: { ADMIN_TOKEN, DELIVERY_RETRY_SCHEDULE: "1h" } });
});
afterAll(() => site.close());

async function openConsole(path, options = {}) {
  const page = await site.open(path, options);
  await page.getByLabel("Admin token").fill(ADMIN_TOKEN);
  await page.press("Unlock");
  return Object.assign(page, {
    cardShows: (name, text) =>
      page.getByRole("region", { name, exact: true }).getByText(text).first().waitFor(),
  });
}

/** As a proxy answers once the server behind it is gone. */
const loseServer = (page) => page.route(/\/(api|v1)\//, (route) => route.fulfill({ status: 502 }));

it("stops being green when it loses the server, and recovers by itself", async () => {
  const page = await openConsole("/admin", { refusals: [502] });
  await page.cardShows("Health", "Everything works");
  await page.audit("console-healthy");

  await loseServer(page);
  await page.cardShows("Health", /Not updated since/);
  await page.cardShows("Tips indexer", "No answer");
  expect(await page.getByText(/Everything works|Up to date|Working/).count()).toBe(0);
  await page.audit("console-stale");

  await page.unrouteAll();
  await page.cardShows("Health", "Everything works");
});

it("shows a node that stands still and code that nears archival, and accepts a gap", async () => {
  const { chain, splitter, rpc, db, clock } = site;
  const code = chain.latestLedger + 10 * LEDGERS_A_DAY;
  chain.lifetimes.set(splitter.contractId, { code, instance: 2 * code });
  rpc.faults.stallHead();
  chain.passTime(6 * HOUR);
  const gap = { stream: "tips", fromLedger: 3, toLedger: 7, foundAt: clock() };
  await db.insertInto("chainGaps").values(gap).execute();

  const page = await openConsole("/admin");
  await page.cardShows("Tips indexer", "Failing");
  await page.cardShows("Health", "It is 6 hours behind");
  await page.cardShows("Health", "stellar contract extend --wasm-hash");
  await page.audit("console-unwell");

  rpc.faults.clear();
  await page.press("Accept the gaps");
  await page.press("Accept");
  await page.cardShows("Tips indexer", "Up to date");
});

it("lists what waits and for whom, and tells how its requeue ended", async () => {
  const receiver = await startReceiver(answering(503, "Down for maintenance"));
  for (const slug of ["ada", "grace"]) {
    const creator = await site.person(slug);
    await site.addWebhook(creator, receiver.url);
    site.splitter.tip({ from: site.splitter.admin, jarId: creator.jarId, amount: 10_000_000n });
  }
  site.chain.closeLedger();
  const page = await openConsole("/admin");
  await page.cardShows("Health", "2 webhooks to 2 destinations wait after errors");
  await page.cardShows("Channels and queue", "Needs attention");
  await page.getByRole("link", { name: "See what waits" }).click();
  await page.getByRole("row", { name: /@grace.*503 Down for maintenance/ }).waitFor();
  await page.audit("console-waiting");
  await page.getByLabel("Search").fill("Ada ");
  await page.getByRole("row", { name: /@grace/ }).waitFor({ state: "hidden" });
  await page.getByRole("row", { name: /@ada/ }).waitFor();

  site.chain.passTime(2 * HOUR);
  await page.getByRole("link", { name: "Failed" }).click();
  await page.getByRole("row", { name: /@grace/ }).waitFor();
  await page.getByLabel("Search").fill("ada");
  await page.getByRole("row", { name: /@ada/ }).waitFor();
  receiver.respond = answering(200);
  await page.press("Requeue all that match");
  await page.getByLabel("Your name").fill("Lin");
  await page.press("Send again");
  await page.getByRole("row", { name: "Lin 1 delivery 1 delivered" }).waitFor();
  await page.getByLabel("Search").fill("");
  await page.getByRole("row", { name: /@grace/ }).waitFor();
  await page.audit("console-requeued");
});

it("keeps an open dialog of the dashboard current, or says that it is not", async () => {
  const merchant = await site.person("shop");
  const asMerchant = { root: true, token: merchant.token };
  const body = { amountRaw: "50000000" };
  const { id } = await site.expectOk("POST", "/v1/mandates", { ...asMerchant, body });
  const page = await site.open("/dashboard/members", {
    as: merchant,
    refusals: [502],
    before: (page) => page.clock.install(),
  });
  await page.press("View");
  const dialog = page.getByRole("dialog");
  await dialog.getByText("Checkout link").waitFor();

  await site.expectOk("POST", `/v1/mandates/${id}/cancel`, asMerchant);
  await page.clock.fastForward(MINUTE);
  await dialog.getByText("Cancelled").first().waitFor();

  await loseServer(page);
  await page.clock.fastForward(MINUTE);
  await dialog
    .getByText(/Not updated since/)
    .first()
    .waitFor();
});
