import { createEngine } from "../../app/engine.ts";
import { followedContracts, ANY_PRODUCT, productsOn } from "../../app/products.ts";
import { readSettings } from "../../app/settings.ts";
import { openStorage } from "../../app/storage.ts";
import { ledgerOf } from "../../chain/chain-event.ts";
import type { Gap } from "../../chain/event-source.ts";
import { acceptGaps, findRestart } from "../../chain/rewind.ts";
import { streamStatus } from "../../chain/status.ts";
import { dropStream } from "../../chain/stream.ts";
import type { Engine } from "../../engine/engine.ts";
import { createFollower, type FollowedContract } from "../../engine/followed-contract.ts";
import { DAY, systemClock } from "../../platform/clock.ts";
import { contractSettings } from "../../platform/config/contracts.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { createLog } from "../../platform/log.ts";
import type { Job } from "../../platform/loop.ts";
import { messageOf, OperatorError } from "../../platform/operator-error.ts";
import { runUntilIdle } from "../terminal/run-until-idle.ts";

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
      const targets = followedContracts(engine);
      for (const target of newContract ? await toSwitch(engine, targets) : targets) {
        const startLedger =
          fromLedger ?? Math.max(1, settings[contractSettings[target.stream].start]);
        if (readsAgain) {
          await runUntilIdle(await takeOver(engine, target, { startLedger, newContract }), log);
        }
        if (options.acceptGaps && !process.exitCode)
          await giveUpOnGaps(engine, target.indexer.name);
        await report(engine, target.indexer.name);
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
async function toSwitch({ db }: Engine, targets: FollowedContract[]): Promise<FollowedContract[]> {
  const changed: FollowedContract[] = [];
  for (const target of targets) {
    const stored = await streamStatus(db, target.indexer.name);
    if (stored && stored.contractId !== target.indexer.contractId) changed.push(target);
  }
  return changed.length > 0 ? changed : targets;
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
  target: FollowedContract,
  { startLedger, newContract }: { startLedger: number; newContract: boolean },
): Promise<Job> {
  const { db, clock } = engine;
  const { name, contractId } = target.indexer;
  const startSetting = contractSettings[target.stream].start;
  const { signal } = new AbortController();
  const follower = createFollower(engine, target, { startLedger, pollIntervalMs: DAY });

  const restart = await findRestart({ ...engine, contractId, startLedger }, signal).catch(
    refuse(`Cannot read from ledger ${startLedger}; check --from or ${startSetting}.`),
  );
  const previousId = newContract ? (await streamStatus(db, name))?.contractId : undefined;
  if (previousId) await target.checkSwitch(previousId, signal).catch(refuse("Cannot switch."));

  const retired = await db.transaction().execute(async (tx) => {
    if (previousId) await dropStream(tx, name, clock());
    await follower.rewind(tx, restart);
    return previousId && target.retire(tx, previousId);
  });
  if (retired) console.log(retired);
  const clamped = restart.ledger > startLedger ? ", the oldest that RPC has" : "";
  console.log(`Reading ${contractId} from ledger ${restart.ledger}${clamped}.`);
  return follower;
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
}
