import { Keypair } from "@stellar/stellar-sdk";
import { createIndexer, sourcesOf } from "../../src/app/indexing.ts";
import { findRestart } from "../../src/chain/follower.ts";
import { billing } from "../../src/billing/index.ts";
import { Registry } from "prom-client";
import { creatorProfiles } from "../../src/tips/creators/profiles.ts";
import { startApp } from "../support/app.ts";
import { testWallet } from "../support/wallet.ts";

export const PRICE = 50_000_000n;
export const DAILY = { interval: "day" };
export const LEDGERS_A_DAY = 17_280;

export const never = new AbortController().signal;

/** The app with a funded collector, and merchants and payers to play with. The caller closes it. */
export async function startShop(overrides = {}, splitterOptions = {}) {
  const key = Keypair.random();
  const settings = { COLLECTOR_SECRET_KEY: key.secret(), JWT_EXPIRES_IN: "100y", ...overrides };
  const app = await startApp(settings, splitterOptions);
  const { chain, splitter } = app;
  const token = splitter.tokenContract;
  chain.accounts.fund(key.publicKey());
  // Keeps the measured close time at its floor of five seconds, however slowly the tests run.
  chain.skipLedgers(1000);
  const schedules = [];
  let merchants = 0;

  /** A collector as another process, or this one after a restart, would have it. */
  function newCollector(changes = {}, rpc = app.engine.rpc) {
    const settings = { ...app.engine.settings, ...changes };
    const engine = { ...app.engine, settings, rpc, metrics: new Registry() };
    return billing(creatorProfiles).create(engine).jobs.at(-1);
  }

  /** An indexer as another process would have it, on these parts of an engine. */
  function newIndexer(changes = {}) {
    return createIndexer({ ...app.engine, metrics: new Registry(), ...changes });
  }

  /** Reads the chain again from a ledger, as `reindex` does. `meanwhile` runs before the first page. */
  async function readAgain(startLedger, meanwhile = async () => undefined) {
    await app.stopIndexing();
    const settings = {
      ...app.engine.settings,
      INDEXER_POLL_LIMIT: 2,
      INDEXER_POLL_INTERVAL_MS: 60_000,
    };
    const indexer = await newIndexer({ settings });
    const source = { ...sourcesOf(settings)[0], startLedger };
    await indexer.rewind(app.db, await findRestart(app.engine, source, never));
    await meanwhile();
    while ((await indexer.runOnce(never)) === 0);
    await indexer.finish();
  }

  async function follow() {
    await app.index();
    const [expirer] = app.jobs("expirer");
    while ((await expirer.runOnce(never)) === 0);
  }

  /** Follows the chain and collects, ledger by ledger, until nothing more happens. */
  async function run(collector = app.jobs("collector")[0]) {
    for (let ledgers = 0; ledgers < 50; ledgers++) {
      await follow();
      while ((await collector.runOnce(never)) === 0);
      if (chain.queue.isEmpty) return;
    }
    throw new Error("The collector never came to rest.");
  }

  function approve(from, amount, more = {}) {
    token.approve({ from, spender: splitter.contractId, amount, ...more });
  }

  function newPayer(balance = 100n * PRICE, address = testWallet().address) {
    token.mint(address, balance);
    approve(address, 100n * PRICE);
    return address;
  }

  function pay(mandate, from, changes = {}) {
    const { jarId, reference: message } = mandate;
    return splitter.tip({ from, jarId, amount: BigInt(mandate.amountRaw), message, ...changes });
  }

  function schedule({ jarId, reference: message, periodLedgers }, supporter, changes = {}) {
    const terms = { jarId, message, amount: PRICE, periodLedgers: periodLedgers ?? LEDGERS_A_DAY };
    const { id } = splitter.createRecurring({ supporter, ...terms, ...changes });
    schedules.push(id);
    return id;
  }

  async function newMerchant() {
    const creator = await app.creator(`shop-${merchants++}`);
    await follow();
    const options = (more) => ({ root: true, token: creator.token, ...more });
    const request = (method, path, more = {}) => app.request(method, `/v1${path}`, options(more));
    const call = (method, path, body?) => app.expectOk(method, `/v1${path}`, options({ body }));
    const open = (terms = {}) => call("POST", "/mandates", { amountRaw: String(PRICE), ...terms });
    let heard = 0;

    /** Every billing event of the merchant's, oldest first, as webhooks carry them. */
    async function events() {
      const rows = await app.db
        .selectFrom("events")
        .select("payload")
        .where("recipient", "=", creator.id)
        .where("product", "=", "billing")
        .orderBy("seq")
        .execute();
      return rows.map(({ payload }) => JSON.parse(payload));
    }

    /** The types of the events since the last call. */
    async function news() {
      const unheard = (await events()).slice(heard);
      heard += unheard.length;
      return unheard.map(({ type }) => type);
    }

    /** An active daily subscription, with its events heard. */
    async function subscribe(terms = {}, payer = newPayer()) {
      const mandate = await open({ ...DAILY, ...terms });
      pay(mandate, payer);
      const scheduleId = schedule(mandate, payer);
      await follow();
      await news();
      return { mandate, payer, scheduleId };
    }

    const read = ({ id }) => call("GET", `/mandates/${id}`);
    const charges = async () => (await call("GET", "/charges?limit=100")).data;
    return { ...creator, request, call, open, read, charges, events, news, subscribe };
  }

  /** Cancels every schedule, so that the next test's collector finds only its own. */
  async function reset() {
    app.rpc.faults.clear();
    for (const id of schedules.splice(0)) {
      try {
        splitter.cancelRecurring(id);
      } catch {
        // The test has cancelled it.
      }
    }
    await follow();
  }

  const helpers = { newCollector, follow, run, approve, newPayer, pay, schedule, newMerchant };
  return { ...app, ...helpers, newIndexer, readAgain, reset, token, key };
}
