import { Registry } from "prom-client";
import { onTestFinished } from "vitest";
import { createConsumers } from "../../src/app/indexing.ts";
import { DAY, HOUR, later, MINUTE, unixSeconds } from "../../src/platform/clock.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { invoiceToken } from "../../src/sandbox/chain/invoice-token.ts";
import { emittedBy, none, string } from "../../src/sandbox/chain/sc-values.ts";
import { never, startShop } from "../billing/shop.ts";
import { importInto, SECRET, startNovatip } from "../import/novatip.ts";
import { startProviders, twilioError } from "../support/providers.ts";
import { startReceiver } from "../support/receiver.ts";
import { someToken, someWallet } from "../tips/world.ts";

/** They guard nothing but the made-up data of the fixtures. */
export const KEYS = {
  ENCRYPTION_KEY: "0f".repeat(32),
  JWT_SECRET: "signs-the-sessions-of-the-fixtures",
  ADMIN_TOKEN: "the-operator-of-the-fixtures",
};

/** Uses the whole product. Answers it, with the GET requests that show what it has stored. */
export async function storeEveryKindOfRow() {
  const providers = await startProviders();
  const receiver = await startReceiver(({ path }, response) =>
    response.writeHead(path === "/down" ? 503 : 200).end(),
  );
  const NOTIFICATIONS_CONTRACT_ID = someToken();
  const app = await startShop({ ...KEYS, ...providers.settings, NOTIFICATIONS_CONTRACT_ID });
  onTestFinished(() => Promise.all([app.close(), providers.close()]));
  const invoices = new InvoiceContract(app.chain, { contractId: NOTIFICATIONS_CONTRACT_ID });
  // To noon UTC, so that no day ends while the answers are recorded.
  app.chain.passTime(DAY - (app.clock().getTime() % DAY) + 12 * HOUR);

  const scene = {
    ...{ app, providers, receiver, invoices },
    async run(name) {
      for (const job of app.jobs(name)) while ((await job.runOnce(never)) === 0);
    },
  };
  const requests = [];
  for (const act of [formerContract, imported, billing, invoicing, tips, mishaps]) {
    requests.push(...(await act(scene)));
  }
  await app.stopIndexing();
  return { app, requests };
}

const gets = (token, prefix, paths) => paths.map((path) => ({ path: prefix + path, token }));

function tip({ splitter }, jarId, more = {}) {
  splitter.tip({ from: someWallet(), jarId, amount: 25_000_001n, message: "Olá 💸", ...more });
}

async function formerContract({ app }) {
  const { token, jarId } = await app.creator("veteran");
  tip(app, jarId);
  await app.index();
  const consumers = createConsumers({ ...app.engine, metrics: new Registry() });
  await app.db.transaction().execute(async (tx) => {
    for (const consumer of consumers) await consumer.retire(tx, someToken());
  });
  return gets(token, "/api/v1", ["/creators/me", "/analytics/totals"]);
}

async function imported({ app, receiver }) {
  const novatip = await startNovatip();
  const walletAddress = someWallet();
  await novatip.reset();
  await novatip.add("Creator", { id: "c1", walletAddress, slug: "mover", jarId: "@mover" });
  const row = { txHash: "ab".repeat(32), ledger: 5, fromAddress: someWallet(), amount: "7" };
  await novatip.add("Tip", { id: "t1", creatorId: "c1", ...row });
  await novatip.add("Webhook", { id: "w1", creatorId: "c1", url: receiver.url, secret: SECRET });
  app.splitter.seedJar({ jarId: "@mover", owner: walletAddress });
  await importInto(app, novatip).finally(() => novatip.close());
  return gets(undefined, "/api/v1", ["/creators/mover", "/public/mover/recent"]);
}

async function billing({ app, receiver }) {
  const merchant = await app.newMerchant();
  const { token } = merchant;
  const { apiKey } = await app.expectOk("POST", "/api-keys", { token, body: { name: "Shop" } });
  const { id } = await merchant.call("POST", "/webhook_endpoints", { url: receiver.url });
  await merchant.call("POST", `/webhook_endpoints/${id}/rotate_secret`, { overlapSeconds: 3600 });
  app.pay(await merchant.open({ metadata: { cart: "1742" } }), app.newPayer());
  await merchant.subscribe();
  app.chain.passTime(DAY + MINUTE);
  await app.run();
  await merchant.open();
  await app.deliver();
  const lists = ["/mandates", "/charges", "/events", "/webhook_endpoints", "/analytics/members"];
  return [
    ...gets(token, "/api/v1", ["/api-keys"]),
    ...gets(apiKey.key, "/v1", [...lists, `/webhook_endpoints/${id}/deliveries`]),
  ];
}

async function invoicing({ app, invoices, receiver, run }) {
  const token = invoiceToken({ decimals: 6, symbol: "USDC" });
  app.chain.deploy(token);
  const freelancer = someWallet();
  const destinations = { webhook: receiver.url, email: "fay@example.com", sms: "+14155550101" };
  for (const [channel, destination] of Object.entries(destinations)) {
    const triggers = ["invoice_funded", "invoice_due_soon"];
    const body = { stellar_address: freelancer, channel, destination, triggers };
    const options = { root: true, token: KEYS.ADMIN_TOKEN, body };
    await app.expectOk("POST", "/api/invoices/subscribe", options);
  }
  const terms = { freelancer, payer: someWallet(), token: token.contractId, discountRate: 300 };
  const dueDate = unixSeconds(later(app.clock(), 40 * HOUR));
  invoices.fund(invoices.submit({ ...terms, amount: 2_500_000n, dueDate }), someWallet());
  await app.index();
  await run("invoice");
  await app.deliver();
  app.chain.passTime(2 * MINUTE);
  await run("tally");
  await app.db
    .insertInto("importedSubscriptions")
    .values({ id: 3, createdAt: app.clock() })
    .execute();
  return gets(KEYS.ADMIN_TOKEN, "/api/invoices", [
    ...[`/subscriptions/${freelancer}`, `/preferences/${freelancer}/export`],
    ...["/analytics", "/analytics/trends"],
  ]);
}

async function tips({ app, providers, receiver, run }) {
  const ada = await app.creator("ada");
  const { token, jarId } = ada;
  const call = (method, path, body?) => app.expectOk(method, path, { token, body });
  await call("PATCH", "/creators/me/slug", { slug: "lovelace" });
  await call("PATCH", "/creators/me", { email: "ada@example.com", phone: "+14155550100" });
  const [link] = /token=[\w.-]+/.exec(providers.mails.at(-1).text);
  const [code] = /\d{6}/.exec(providers.texts.at(-1).body);
  await call("GET", `/creators/email/verify?${link}`);
  await call("POST", "/creators/phone/verify", { code });
  const webhook = await app.addWebhook(ada, receiver.url);
  await app.addWebhook(ada, `${receiver.url}/down`);
  const splits = [ada.wallet.address, someWallet()].map((to) => ({ to, bps: 5000 }));
  app.splitter.updateSplits(jarId, splits);

  async function announce(more?) {
    tip(app, jarId, more);
    await app.index();
    await app.deliver();
  }
  providers.twilio.fail(twilioError(400, 21612, "No route."), 1);
  await announce({ amount: 10n ** 25n });
  await announce({ token: someToken() });
  await call("POST", "/notifications/read", { all: true });
  await call("PATCH", "/notifications/preferences", { frequency: "daily" });
  await announce();
  app.chain.passTime(DAY);
  await run("digest");
  await announce();

  const [newest] = (await call("GET", "/analytics/recent")).tips;
  await call("PATCH", `/creators/tips/${newest.id}/message`, { hidden: true });
  const attempts = `/webhooks/${webhook.id}/deliveries`;
  const [attempt] = (await call("GET", attempts)).deliveries;
  await call("POST", `${attempts}/${attempt.id}/resend`);
  const books = [
    "totals",
    "timeseries?days=3",
    "top-supporters",
    "recent",
    "collaborators",
    "earnings",
    "export",
  ];
  return [
    ...gets(token, "/api/v1", ["/creators/me", "/webhooks", attempts]),
    ...gets(token, "/api/v1/notifications", ["", "/preferences", "/digest"]),
    ...gets(token, "/api/v1/analytics/", books),
    ...gets(undefined, "/api/v1", ["/public/lovelace/recent", "/creators/check/ada"]),
  ];
}

async function mishaps({ app, providers }) {
  const { chain, splitter } = app;
  await app.expectOk("POST", "/auth/logout", { token: (await app.signIn()).token });
  const { token } = await app.signIn();
  providers.twilio.fail(twilioError(401, 20003, "Authenticate"));
  await app.request("PATCH", "/creators/me", { token, body: { phone: "+14155550102" } });
  await app.expectOk("POST", "/auth/challenge", { body: { walletAddress: someWallet() } });

  chain.skipLedgers(100);
  chain.forgetBefore(chain.latestLedger - 10);
  const malformed = { name: "tip", topics: [string("@ada")], data: none() };
  chain.submit([emittedBy(splitter.contractId, malformed)]);
  await app.index();
  // A page that no consumer has read yet.
  tip(app, "@ada");
  chain.closeLedger();
  for (const follower of app.jobs("follower")) await follower.runOnce(never);
  const journal = ["pending", "failed"].map((status) => `/deliveries?status=${status}`);
  return [
    ...gets(undefined, "/api/v1/health", ["/indexer", "/channels"]),
    ...gets(KEYS.ADMIN_TOKEN, "/api/admin", ["/requeues", ...journal]),
  ];
}
