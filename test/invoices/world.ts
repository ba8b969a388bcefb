import { StrKey } from "@stellar/stellar-sdk";
import { sql } from "kysely";
import { afterAll, beforeAll } from "vitest";
import { InvoiceReader } from "../../src/chain/contracts/invoice.ts";
import { findRestart } from "../../src/chain/follower.ts";
import { Indexer } from "../../src/chain/indexer.ts";
import { InvoiceFinder } from "../../src/invoices/indexing/finder.ts";
import { invoicesConsumer } from "../../src/invoices/indexing/consumer.ts";
import { ReminderSender } from "../../src/invoices/triggers/reminder-sender.ts";
import { loadInvoices } from "../../src/invoices/state/store.ts";
import { DAY, unixSeconds } from "../../src/platform/clock.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { invoiceToken } from "../../src/sandbox/chain/invoice-token.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { catchUp, connect, indexerSettings, running, startNode } from "../chain/world.ts";
import { freshStorage } from "../support/database.ts";
import { memoryLog } from "../support/log.ts";

const account = (byte) => StrKey.encodeEd25519PublicKey(Buffer.alloc(32, byte));

export const FREELANCER = account(21);
export const PAYER = account(22);
export const FUNDER = account(23);
export const CO_FUNDER = account(24);
export const BUYER = account(25);

/** One database for the file, emptied for each world. */
export function useWorlds() {
  let database;
  beforeAll(async () => {
    database = await openDatabase(await freshStorage());
  });
  afterAll(() => database.close());
  return async (options = {}) => {
    await sql`truncate invoices, invoice_tokens, invoice_search, chain_streams, events cascade`.execute(
      database.db,
    );
    return createWorld(database.db, options);
  };
}

async function createWorld(db, { pageSize = 100, decimals = 7, symbol = "USDC", ...options }) {
  let now = Date.parse("2026-11-01T00:00:00Z");
  const clock = Object.assign(() => new Date(now), { advance: (ms) => void (now += ms) });
  const chain = new LocalChain({ clock });
  const token = invoiceToken({ contractId: options.token, decimals, symbol });
  chain.deploy(token);
  const contract = new InvoiceContract(chain, options);
  const node = await startNode(chain);
  const { log, lines } = memoryLog();
  const rpc = connect([node.url], { clock });
  const context = { db, clock, log, rpc, contractId: contract.contractId, startLedger: 0 };
  const { passphrase } = chain;
  const reader = new InvoiceReader({ ...context, passphrase });

  const newFollower = (hooks = {}) =>
    new Indexer(
      { ...context, settings: indexerSettings(chain, { pageSize }) },
      [{ ...context, name: "invoices" }],
      [{ ...invoicesConsumer({ ...context, reader }), ...hooks }],
    );
  const newFinder = () => new InvoiceFinder({ db, clock, reader });
  const newReminders = () => new ReminderSender({ db, clock, settings: { DUE_WARNING_HOURS: 48 } });
  const terms = (overrides = {}) => ({
    ...{ freelancer: FREELANCER, payer: PAYER, token: token.contractId },
    ...{
      amount: 1_000_000_000n,
      discountRate: 300,
      dueDate: unixSeconds(clock()) + (30 * DAY) / 1000,
    },
    ...overrides,
  });
  let readTo = 0;

  const world = {
    ...{ db, clock, chain, contract, node, lines, terms, newFollower, newFinder, newReminders },
    token: token.contractId,
    follower: newFollower(),
    reminders: newReminders(),
    now: () => unixSeconds(clock()),
    submit: (overrides) => contract.submit(terms(overrides)),
    /** Closes the ledger, and lets time pass. */
    pass(milliseconds) {
      chain.closeLedger();
      clock.advance(milliseconds);
    },
    async follow() {
      chain.closeLedger();
      await catchUp(world.follower);
    },
    find: () => catchUp(newFinder()),
    async remind() {
      await world.follow();
      await catchUp(world.reminders);
    },
    /** As `ledgerbell reindex` does. */
    async rescan() {
      const restart = await findRestart(context, { ...context, startLedger: 1 }, running);
      world.follower = newFollower();
      await db.transaction().execute((tx) => world.follower.rewind(tx, restart));
      await catchUp(world.follower);
    },
    invoice: async (id) => (await loadInvoices(db, [id])).get(id),
    /** What has been published since the last call. */
    async news() {
      const events = await db
        .selectFrom("events")
        .selectAll()
        .where("seq", ">", readTo)
        .orderBy("seq")
        .execute();
      readTo = events.at(-1)?.seq ?? readTo;
      return events.map((event) => ({ ...event, body: JSON.parse(event.payload) }));
    },
    /** The news as recipients by trigger. */
    async told() {
      const told = {};
      for (const { type, recipient } of await world.news()) (told[type] ??= []).push(recipient);
      return told;
    },
  };
  return world;
}
