import { createEngine } from "../../app/engine.ts";
import { createConsumers, sourcesOf, type FollowedSource } from "../../app/indexing.ts";
import { ANY_PRODUCT, productsOn } from "../../app/products.ts";
import { readSettings } from "../../app/settings.ts";
import { openStorage } from "../../app/storage.ts";
import { ledgerOf } from "../../chain/chain-event.ts";
import type { AnyConsumer } from "../../chain/consumer.ts";
import type { Gap } from "../../chain/event-pager.ts";
import { findRestart } from "../../chain/follower.ts";
import { Indexer } from "../../chain/indexer.ts";
import { streamProgress, streamStatus } from "../../chain/status.ts";
import { acceptGaps, dropStream } from "../../chain/stream.ts";
import type { Engine } from "../../engine/engine.ts";
import { systemClock } from "../../platform/clock.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { createLog } from "../../platform/log.ts";
import type { Job } from "../../platform/loop.ts";
import { messageOf, OperatorError } from "../../platform/operator-error.ts";
import { runUntilIdle } from "../terminal/until-stopped.ts";

export async function reindex(
  environment: Environment,
  options: { from?: string; newContract?: boolean; acceptGaps?: boolean },
): Promise<void> {
  const { from, newContract = false } = options;
  const readsAgain = from !== undefined || newContract;
  if (!readsAgain && !options.acceptGaps) {
    throw new OperatorError(
      "Say what to read again: --from LEDGER, --new-contract, or both. " +
        "To give up on unread ledgers, use --accept-gaps.",
    );
  }
  const settings = readSettings(environment);
  const fromLedger = from === undefined ? undefined : parseLedger(from);
  if (productsOn(settings).length === 0) {
    throw new OperatorError(`There is nothing to reindex: set ${ANY_PRODUCT}.`);
  }

  const storage = await openStorage(settings);
  try {
    const log = createLog(settings);
    const engine = await createEngine({ settings, clock: systemClock, log }, storage);
    try {
      const sources = sourcesOf(settings);
      const consumers = createConsumers(engine);
      for (const source of newContract ? await toSwitch(engine, sources) : sources) {
        const startLedger = fromLedger ?? Math.max(1, source.startLedger);
        if (readsAgain) {
          const own = consumers.filter((consumer) => consumer.source === source.name);
          await runUntilIdle(
            await takeOver(engine, { ...source, startLedger }, own, newContract),
            log,
          );
        }
        if (options.acceptGaps && !process.exitCode) await giveUpOnGaps(engine, source.name);
        await report(engine, source.name);
        // Ctrl-C stops them all.
        if (process.exitCode) break;
      }
    } finally {
      await engine.close();
    }
  } finally {
    await storage.close();
  }
}

/** Those whose contract has changed. If none has, the network was reset, which concerns all. */
async function toSwitch({ db }: Engine, sources: FollowedSource[]): Promise<FollowedSource[]> {
  const changed: FollowedSource[] = [];
  for (const source of sources) {
    const stored = await streamProgress(db, source.name);
    if (stored && stored.contractId !== source.contractId) changed.push(source);
  }
  return changed.length > 0 ? changed : sources;
}

function parseLedger(text: string): number {
  const digits = text.replace(/[\s,_]/g, "");
  const ledger = Number(digits);
  if (/^\d+$/.test(digits) && ledger < 2 ** 31) return Math.max(1, ledger);
  throw new OperatorError(`--from must be a ledger number, such as 1234567, not "${text}".`);
}

/** Asks the chain first and then commits once, so that a refusal changes nothing. */
async function takeOver(
  engine: Engine,
  source: FollowedSource,
  consumers: AnyConsumer[],
  newContract: boolean,
): Promise<Job> {
  const { db } = engine;
  const { name, contractId, startLedger, startSetting } = source;
  const { signal } = new AbortController();
  const indexer = new Indexer(engine, [source], consumers);

  const restart = await findRestart(engine, source, signal).catch(
    refuse(`Cannot read from ledger ${startLedger}; check --from or ${startSetting}.`),
  );
  const previousId = newContract ? (await streamProgress(db, name))?.contractId : undefined;
  if (previousId)
    await source.checkSwitch(engine, previousId, signal).catch(refuse("Cannot switch."));

  const retired: string[] = [];
  await db.transaction().execute(async (tx) => {
    if (previousId) await dropStream(tx, name);
    await indexer.rewind(tx, restart);
    for (const consumer of consumers) {
      if (previousId && consumer.retire) retired.push(await consumer.retire(tx, previousId));
    }
  });
  if (retired.length > 0) console.log(retired.join(" "));
  const clamped = restart.ledger > startLedger ? ", the oldest that RPC has" : "";
  console.log(`Reading ${contractId} from ledger ${restart.ledger}${clamped}.`);
  return indexer;
}

function refuse(what: string): (error: unknown) => never {
  return (error) => {
    throw new OperatorError(`${what} ${messageOf(error)}`);
  };
}

async function giveUpOnGaps({ db, clock }: Engine, stream: string): Promise<void> {
  const gaps = await acceptGaps(db, stream, clock());
  if (gaps.length > 0) console.log(`Gave up on ledgers ${listed(gaps)}.`);
}

function listed(gaps: Gap[]): string {
  return gaps.map(({ fromLedger, toLedger }) => `${fromLedger} to ${toLedger}`).join(", ");
}

async function report({ db }: Engine, stream: string): Promise<void> {
  const status = await streamStatus(db, stream);
  if (!status?.cursor) return;
  const { gaps } = status;
  console.log(`Read up to ledger ${ledgerOf(status.cursor)}. A server goes on from there.`);
  if (gaps.length > 0) console.log(`Ledgers that are still unread: ${listed(gaps)}.`);
  if (status.undecodedEvents > 0) {
    console.log(`Events that still do not decode: ${status.undecodedEvents}.`);
  }
  if (status.waitingEvents > 0) console.log(`Events that are set aside: ${status.waitingEvents}.`);
}
