import { readFile } from "node:fs/promises";
import { afterAll, beforeAll, expect, it } from "vitest";
import { DAY, later, MINUTE, unixSeconds } from "../../src/platform/clock.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { invoiceToken } from "../../src/sandbox/chain/invoice-token.ts";
import { answering } from "../admin/world.ts";
import { ADMIN, newAddress, newContractId } from "../invoices/product.ts";
import { startProviders } from "../support/providers.ts";
import { startReceiver } from "../support/receiver.ts";
import { startSite } from "./site.ts";

// The invoice pages and the operator's console, on a server that has no tips.

const token = invoiceToken();
let site, providers, contract;
beforeAll(async () => {
  providers = await startProviders();
  const contractId = newContractId();
  const settings = {
    ...providers.settings,
    TIP_SPLITTER_CONTRACT_ID: undefined,
    NOTIFICATIONS_CONTRACT_ID: contractId,
    ADMIN_TOKEN: ADMIN,
    DELIVERY_RETRY_SCHEDULE: "1m",
  };
  site = await startSite({ settings, prepare: () => undefined });
  contract = new InvoiceContract(site.chain, { contractId });
  site.chain.deploy(token);
});
afterAll(() => Promise.all([site.close(), providers.close()]));

const asOperator = (method, path, body?) =>
  site.expectOk(method, `/api${path}`, { token: ADMIN, body, root: true });

function subscribe({ address }, channel, destination) {
  const body = { stellar_address: address, channel, destination, triggers: ["invoice_submitted"] };
  return asOperator("POST", "/invoices/subscribe", body);
}

function submit({ address: freelancer }) {
  const parties = { freelancer, payer: newAddress(), token: token.contractId };
  const dueDate = unixSeconds(later(site.clock(), 30 * DAY));
  const id = contract.submit({ ...parties, amount: 12_500_000_000n, discountRate: 300, dueDate });
  site.chain.closeLedger();
  return id;
}

it("shows one's own alerts as they come, and again after a reload", async () => {
  const ada = await site.person();
  const page = await site.open("/invoices", { as: ada });
  await page.shows("No alerts yet");
  await page.shows("Live");
  submit(await site.person());
  const id = submit(ada);
  contract.fund(id, newAddress());
  contract.pay(id);
  site.chain.closeLedger();
  await page.shows(`Your invoice #${id} for 1,250.00 USDC has been paid in full.`);

  await page.reload();
  await page.shows("has been paid in full");
  const badges = page.getByRole("log").locator(".badge");
  expect(await badges.allTextContents()).toEqual(["Paid", "Funded", "Submitted"]);
  await page.audit("invoices-feed");

  await page.getByRole("button", { name: /Your wallet/ }).click();
  await page.press("Sign out");
  await page.shows("Sign in with your wallet");
});

it("adds, confirms, tests, resumes and removes subscriptions", async () => {
  const [ada, receiver] = [await site.person(), await startReceiver()];
  const page = await site.open("/invoices/subscriptions", { as: ada, refusals: [400] });
  await page.shows("No subscriptions yet");

  await page.press("Add a subscription");
  await page.getByLabel("Email address").fill("ada@");
  await page.press("Subscribe");
  await page
    .getByRole("alert")
    .getByText(/^This must be/)
    .waitFor();
  await page.audit("invoices-add");
  await page.getByLabel("Email address").fill(" Ada@Example.com ");
  await page.keyboard.press("Enter");
  await page.press("Resend the link");
  await page.shows("A new confirmation is on its way.");
  expect(providers.mails.map(({ to }) => to)).toEqual(["ada@example.com", "ada@example.com"]);
  await fetch(/http\S+\?token=\S+/.exec(providers.mails[1].text)[0], { method: "POST" });
  await page.shows("Active");

  await page.press("Add a subscription");
  await page.getByRole("radio", { name: "SMS" }).check();
  await page.getByLabel("Phone number").fill("+1 (415) 555-0102");
  await page.getByLabel("Submitted").uncheck();
  await page.getByLabel(/Only as a fallback/).check();
  await page.press("Subscribe");
  await page.getByText("Fallback", { exact: true }).waitFor();

  await page.getByRole("link", { name: "your webhooks" }).click();
  await page.press("Add a webhook");
  await page.getByLabel("URL").fill(receiver.url);
  await page.press("Add");
  await page.shows(/^whsec_/);
  await page.press("Done");
  await page.press("Send a test");
  await page.shows("The test arrived");

  receiver.respond = answering(410);
  submit(ada);
  const list = async () =>
    (await asOperator("GET", `/invoices/subscriptions/${ada.address}`)).subscriptions;
  await expect.poll(async () => (await list())[2].paused).toBe(true);
  await page.reload();
  await page.press("Send a test");
  await page.shows("The test failed: HTTP 410");
  receiver.respond = answering(200);
  await page.press("Resume");
  await page.getByText("We paused this webhook").waitFor({ state: "detached" });
  site.chain.passTime(2 * MINUTE);
  expect((await receiver.waitFor(4))[3].headers["x-iln-trigger"]).toBe("invoice_submitted");

  await page.getByRole("link", { name: "Subscriptions" }).click();
  await page.audit("invoices-subscriptions");
  await page.getByLabel("Code from the text").fill(/\d{6}/.exec(providers.texts[0].body)[0]);
  await page.press("Confirm");
  await page.getByText("Not confirmed").waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Remove" }).first().click();
  await page.press("Remove it");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await list()).toMatchObject([
    { destination: "+14155550102", confirmed: true, fallback: true, triggers: { length: 6 } },
    { channel: "webhook", paused: false },
  ]);
});

it("sets channels, quiet hours and a digest, then exports and erases it all", async () => {
  const ada = await site.person();
  await subscribe(ada, "email", "digest@example.com");
  const page = await site.open("/invoices/settings", { as: ada });
  await page.getByLabel("Webhook").uncheck();
  await page.getByRole("radio", { name: "Weekly" }).check();
  await page.getByLabel(/quiet hours/).check();
  await page.getByLabel("Until").selectOption("22:00");
  await page.press("Save");
  await page.shows("Quiet hours must end at another hour");
  await page.getByLabel("Until").selectOption("06:00");
  await page.getByLabel("Time zone").selectOption("Europe/Lisbon");
  await page.press("Save");
  await page.shows("Saved");
  await page.shows("Nothing has gathered yet.");
  await page.shows(`Your invoice #${submit(ada)} for`);
  await page.audit("invoices-settings");

  const downloading = page.waitForEvent("download");
  await page.press("Export as JSON");
  expect(JSON.parse(await readFile(await (await downloading).path(), "utf8"))).toMatchObject({
    subscriptions: [{ destination: "digest@example.com" }],
    preferences: {
      enabledChannels: ["email"],
      frequency: "weekly",
      quietHours: { startHour: 22, endHour: 6, timezone: "Europe/Lisbon" },
    },
  });

  await page.press("Erase my data");
  await page.press("Erase it");
  await page.shows("Choose daily or weekly");
  await page.getByRole("link", { name: "Alerts", exact: true }).click();
  await page.shows("No alerts yet");
  await page.shows("For now, alerts show only here.");
});

it("saves only the channel that was switched, though another has changed since", async () => {
  const ada = await site.person();
  const page = await site.open("/invoices/settings", { as: ada });
  await page.getByLabel("SMS").check();
  const path = `/invoices/preferences/${ada.address}`;
  await asOperator("PATCH", path, { enabledChannels: ["webhook"] });
  await page.press("Save");
  await page.shows("Saved");
  expect((await asOperator("GET", path)).preferences.enabledChannels).toEqual(["webhook", "sms"]);
  expect(await page.getByLabel("Email", { exact: true }).isChecked()).toBe(false);
});

it("lists every alert, beyond the first fifty", async () => {
  const ada = await site.person();
  const [oldest] = Array.from({ length: 51 }, () => submit(ada));
  const alerts = async () =>
    (await asOperator("GET", `/invoices/alerts/${ada.address}?limit=60`)).alerts;
  await expect.poll(alerts).toHaveLength(51);
  const page = await site.open("/invoices", { as: ada });
  await page.press("Show more");
  await page.shows(`Your invoice #${oldest} for`);
});

it("adds a webhook once, shows what it missed, and sends that again", async () => {
  const [ada, receiver] = [await site.person(), await startReceiver(answering(503))];
  const page = await site.open("/invoices/webhooks", { as: ada });
  async function add() {
    await page.press("Add a webhook");
    await page.getByLabel("URL").fill(receiver.url);
    // Twice in one turn, before the button can show that it is busy.
    await page.getByRole("button", { name: "Add", exact: true }).evaluate((button: HTMLElement) => {
      button.click();
      button.click();
    });
  }
  await add();
  await page.press("Done");
  await page.getByRole("link", { name: "All webhooks" }).click();
  await add();
  await page.shows("You have this webhook already.");
  const list = async () =>
    (await asOperator("GET", `/invoices/subscriptions/${ada.address}`)).subscriptions;
  expect(await list()).toHaveLength(1);

  const ids = [submit(ada), submit(ada)];
  const logs = async () =>
    (await asOperator("GET", `/invoices/subscriptions/${(await list())[0].id}/logs`)).logs;
  await expect.poll(logs).toMatchObject([{ reason: "retry" }, { reason: "retry" }]);
  site.chain.passTime(2 * MINUTE);
  await expect.poll(list).toMatchObject([{ failed: 2 }]);
  await page.reload();
  await page.getByRole("link", { name: "Alerts", exact: true }).click();
  await page.getByRole("link", { name: "See which" }).click();
  await page.shows("2 given up");
  await page.audit("invoices-missed");

  await page.getByRole("link", { name: new URL(receiver.url).host }).click();
  await page.getByText("Failed: no retries left").first().waitFor();
  await page.audit("invoices-log");
  receiver.respond = answering(200);
  await page.press("Earlier events");
  await page
    .getByRole("row", { name: `#${ids[0]} ` })
    .getByRole("button")
    .click();
  await receiver.waitFor(5);
  await page.audit("invoices-earlier");
  await page.press("Close");
  await page.press("Resend all failed");
  await page.press("Resend them");
  await page.shows("Sending 1 event again.");
  await page.shows("Active");
  expect(receiver.requests.slice(4).map(({ body }) => JSON.parse(body).invoice.id)).toEqual(ids);
});

it("lets the operator in for one tab, to requeue one delivery and then those that match", async () => {
  const [ada, receiver] = [await site.person(), await startReceiver(answering(503, "<b>down</b>"))];
  await subscribe(ada, "webhook", receiver.url);
  for (let count = 0; count < 3; count++) submit(ada);
  const webhooks = async () => (await asOperator("GET", "/admin/deliveries/queue")).channels[0];
  await expect.poll(webhooks).toMatchObject({ waiting: 3 });
  site.chain.passTime(2 * MINUTE);

  const page = await site.open("/admin", { refusals: [401] });
  await page.getByLabel("Admin token").fill("a guess");
  await page.press("Unlock");
  await page.shows("This is not the server's ADMIN_TOKEN.");
  await page.audit("admin-locked");
  await page.getByLabel("Admin token").fill(` ${ADMIN} `);
  await page.keyboard.press("Enter");
  await page.getByRole("region", { name: "Invoices indexer" }).getByText("Up to date").waitFor();
  expect(await page.getByText(/Tips indexer|Collector/).count()).toBe(0);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(ADMIN);

  await expect.poll(webhooks).toMatchObject({ waiting: 0, ready: 0 });
  await page.reload();
  await page.getByRole("radio", { name: "Failed" }).check();
  await page.getByRole("radio", { name: "30 days" }).check();
  await page.shows("Webhook 3, Email 0, SMS 0");
  await page.getByRole("link", { name: "Review them" }).click();
  await page.shows("503 <b>down</b>");
  await page.audit("admin-failed");

  receiver.respond = answering(200);
  await page
    .getByRole("button", { name: /^Requeue \d/ })
    .first()
    .click();
  await page.getByLabel("Your name").fill("Grace");
  await page.press("Send again");
  await page.shows("Requeued 1 delivery.");
  await page.getByLabel("Channel").selectOption("Email");
  await page.shows("No failed delivery matches");
  await page.getByLabel("Channel").selectOption("Webhook");
  await page.press("Requeue all that match");
  await page.press("Send again");
  await page.getByRole("row", { name: "Grace 2 deliveries" }).waitFor();
  await receiver.waitFor(9);

  await page.press("Lock");
  await page.reload();
  await page.getByLabel("Admin token").waitFor();
});
