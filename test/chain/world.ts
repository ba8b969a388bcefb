import { sql } from "kysely";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { decodeTipSplitterEvent } from "../../src/chain/contracts/tip-splitter.ts";
import { Indexer } from "../../src/chain/indexer.ts";
import { Rpc } from "../../src/chain/rpc.ts";
import { streamStatus } from "../../src/chain/status.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { rowSet } from "../../src/platform/database/row-set.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { freshStorage } from "../support/database.ts";
import { memoryLog } from "../support/log.ts";
import { ALICE, BOB } from "./values.ts";

export const running = new AbortController().signal;

export async function startNode(chain) {
  const node = await serveRpc(chain);
  onTestFinished(() => node.close());
  return node;
}

export function connect(urls, options = {}) {
  const rpc = new Rpc({ urls, timeoutMs: 10_000, ...options });
  onTestFinished(() => rpc.close());
  return rpc;
}

export function indexerSettings(chain, { pageSize = 100, pollIntervalMs = 60_000 } = {}) {
  return {
    NETWORK_PASSPHRASE: chain.passphrase,
    INDEXER_POLL_LIMIT: pageSize,
    INDEXER_POLL_INTERVAL_MS: pollIntervalMs ?? undefined,
  };
}

/** Runs until the follower asks to wait, and answers how many runs that took. */
export async function catchUp(follower) {
  for (let runs = 1; runs <= 200; runs++) if ((await follower.runOnce(running)) > 0) return runs;
  throw new Error("The follower never reached the head.");
}

/** One database for the file, and for each test a chain, a contract and a stream of its own. */
export function useWorlds() {
  let database;
  let streams = 0;
  beforeAll(async () => {
    database = await openDatabase(await freshStorage());
    // No unique key, so that an event stored twice shows.
    await sql`create table seen (stream text, id text, jar_id text, message text)`.execute(
      database.db,
    );
  });
  afterAll(() => database.close());
  return (splitterOptions = {}) => createWorld(database.db, `s${++streams}`, splitterOptions);
}

async function createWorld(db, stream, splitterOptions) {
  let now = Date.parse("2026-11-01T00:00:00Z");
  const clock = Object.assign(() => new Date(now), { advance: (ms) => void (now += ms) });
  const chain = new LocalChain({ clock });
  const splitter = new TipSplitter(chain, splitterOptions);
  splitter.seedJar({ jarId: "@alice", owner: ALICE });
  const node = await startNode(chain);
  const { log, lines } = memoryLog();

  const indexer = {
    name: stream,
    source: stream,
    decode: decodeTipSplitterEvent,
    prepare: async (events) => events,
    async store(tx, events) {
      const rows = rowSet("event", events, {
        id: ["text", ({ id }) => id],
        jar_id: ["text", ({ jarId }) => jarId],
        message: ["text", ({ message, kind }) => message ?? kind],
      });
      await sql`insert into seen select ${stream}, * from ${rows}`.execute(tx);
    },
  };
  const stored = () =>
    db.selectFrom("seen").selectAll().where("stream", "=", stream).orderBy("id").execute();

  return {
    ...{ db, stream, clock, chain, splitter, node, log, lines, indexer, stored },
    messages: async () => (await stored()).map(({ message }) => message),
    status: () => streamStatus(db, stream),
    /** Closes a ledger with a tip for each message. */
    tip(...messages) {
      for (const message of messages) {
        splitter.tip({ from: BOB, jarId: "@alice", amount: 100n, message });
      }
      chain.closeLedger();
    },
    /** The follower with the test's consumer, as one job. `hooks` replace parts of either. */
    follower({ urls = [node.url], timeoutMs = 10_000, hooks = {}, ...options } = {}) {
      const {
        startLedger = 0,
        others = [],
        consumers = [],
        rpc = connect(urls, { clock, timeoutMs }),
      } = options;
      const { contractId } = { ...splitter, ...hooks };
      return new Indexer(
        { db: options.db ?? db, rpc, clock, log, settings: indexerSettings(chain, options) },
        [{ name: stream, contractId, startLedger }, ...others],
        [{ ...indexer, ...hooks }, ...consumers],
      );
    },
    /** Leases go by the database's clock, which a test cannot move. */
    async endLeases() {
      for (const table of ["chainStreams", "chainConsumers"]) {
        await db
          .updateTable(table)
          .set({ leasedUntil: sql`now()` })
          .execute();
      }
    },
  };
}
