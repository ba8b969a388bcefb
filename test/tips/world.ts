import { randomBytes } from "node:crypto";
import { StrKey } from "@stellar/stellar-sdk/base";
import { Registry } from "prom-client";
import { paymentsConsumer } from "../../src/payments/consumer.ts";
import { tipSplitter } from "../../src/payments/tip-splitter.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { tipsConsumer } from "../../src/tips/consumer.ts";

export const someWallet = () => StrKey.encodeEd25519PublicKey(randomBytes(32));

export const someToken = () => StrKey.encodeContract(randomBytes(32));

/**
 * Upgrades the app's contract to an empty one, and indexes it by hand, so that a test decides
 * where pages end and how far the indexer lags.
 */
export function pagedIndexer(app, options = {}) {
  const { contractId, token } = app.splitter;
  const { chain, clock, db } = app;
  const splitter = new TipSplitter(chain, { contractId, token, ...options });
  const metrics = new Registry();
  const contract = tipSplitter(app.engine);
  const payments = paymentsConsumer(db, contract);
  const tips = tipsConsumer({ db, clock, metrics }, contract);
  chain.closeLedger();
  let unread = chain.latestLedger + 1;

  /** Closes a ledger, and answers the events since the last call. */
  async function newEvents() {
    chain.closeLedger();
    const params = { startLedger: unread, filters: [{ contractIds: [contractId] }] };
    const answer = await fetch(app.rpc.url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "getEvents",
        params: { ...params, pagination: { limit: 10_000 } },
      }),
    });
    unread = chain.latestLedger + 1;
    return (await answer.json()).result.events.flatMap((event) => payments.decode(event) ?? []);
  }

  /** Takes the events through payments and its log, up to the commit of tips. */
  async function prepare(events) {
    const { signal } = new AbortController();
    const page = await payments.prepare(events, signal);
    const log = JSON.stringify(await db.transaction().execute((tx) => payments.store(tx, page)));
    return tips.prepare(
      JSON.parse(log).flatMap((entry) => tips.decode(entry) ?? []),
      signal,
    );
  }
  const store = (page) => db.transaction().execute((tx) => tips.store(tx, page));

  async function index(events, pageSize = Infinity) {
    for (let start = 0; start < events.length; start += pageSize) {
      await store(await prepare(events.slice(start, start + pageSize)));
    }
  }

  async function catchUp(pageSize?: number) {
    const events = await newEvents();
    await index(events, pageSize);
    return events;
  }

  return { splitter, metrics, newEvents, prepare, store, index, catchUp };
}

export function claim(app, { token }, slug: string, more = {}) {
  return app.request("POST", "/creators/claim", { token, body: { slug, ...more } });
}

export async function totalOf(app, { token }) {
  return (await app.expectOk("GET", "/analytics/totals", { token })).totalAmountRaw;
}
