import { type Clock, DAY, HOUR, later, MINUTE } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import { type Check, fault, type Finding, warning, worst } from "../platform/health/check.ts";
import { duration } from "../platform/words.ts";
import { ContractReader, type ContractReaderOptions } from "./contract-reader.ts";
import { RpcError } from "./rpc-errors.ts";
import type { Rpc } from "./rpc.ts";
import { LEDGER_INTERVAL } from "./status.ts";
import { contractLifetime } from "./transactions/ledger-entries.ts";

/** What a product expects to find at a contract's id. */
export interface ExpectedContract extends Pick<Check, "name" | "title"> {
  contractId: string;
  /** The setting that holds the id. */
  setting: string;
  /** As in "is not a tip-splitter". */
  kind: string;
  /** A function without arguments that every contract of this kind has. */
  knownBy: string;
  /** Judges a contract that has the function. */
  examine(contract: ContractReaderOptions): Promise<Finding>;
}

/** From Wasm, and from a Stellar asset's built-in contract. */
const NO_SUCH_FUNCTION = ["Error(WasmVm, MissingValue)", "Error(Value, InvalidInput)"];
const NO_SUCH_CONTRACT = "Error(Storage, MissingValue)";

const ARCHIVAL_NEAR = 14 * DAY;
const ARCHIVAL_IMMINENT = 2 * DAY;
/** About a month, and the most that Stellar's CLI takes. */
const LEDGERS_TO_EXTEND = 535_679;

/** Asks the chain once an hour while all is well, and otherwise once a minute. */
export function contractCheck(
  expected: ExpectedContract,
  { rpc, clock, settings }: { rpc: Rpc; clock: Clock; settings: Settings },
): Check {
  const { name, title, contractId } = expected;
  const contract = { rpc, contractId, passphrase: settings.NETWORK_PASSPHRASE };
  let known: Finding[] | undefined;
  let askAgainAt = new Date(0);
  return {
    name,
    title,
    isRunAtStart: true,
    async run() {
      if (clock() >= askAgainAt) {
        askAgainAt = later(clock(), MINUTE);
        const findings = await ask(expected, contract).catch((error: unknown) => {
          if (!(error instanceof RpcError)) throw error;
        });
        if (findings && worst(findings) === "ok") askAgainAt = later(clock(), HOUR);
        // An outage is the follower's to report, and changes nothing about the contract.
        known = findings ?? known;
      }
      return known ?? [warning("It was not asked, since no RPC node answers.", "Fix RPC first.")];
    },
  };
}

/** Undefined if the answer cannot be believed. */
async function ask(
  expected: ExpectedContract,
  contract: ContractReaderOptions,
): Promise<Finding[] | undefined> {
  const { setting, kind, knownBy } = expected;
  const failure = await new ContractReader(contract).failureOf(knownBy, []);
  if (failure === undefined) {
    return [await expected.examine(contract), ...(await judgeLifetime(contract))];
  }
  if (NO_SUCH_FUNCTION.includes(failure)) {
    const text = `${setting} names a contract that is not ${kind}, so nothing can be indexed.`;
    return [{ ...fault(text, `Set it to the id that deploying ${kind} gave.`), stopsStart: true }];
  }
  if (failure === NO_SUCH_CONTRACT) {
    // A simulation says the same when the node's own read fails.
    if (await contractLifetime(contract.rpc, contract.contractId)) return undefined;
    // It stops no start: after a reset of Testnet, the books and the queue are still of use.
    return [
      fault(
        `This network has no contract with the id in ${setting}.`,
        "Check it and STELLAR_NETWORK. After a reset of Testnet, deploy the contract again.",
      ),
    ];
  }
  return [fault(`Its ${knownBy} fails with ${failure}.`, `Check that ${setting} is ${kind}.`)];
}

/** A contract's instance and its code each pay rent, and are archived when that runs out. */
async function judgeLifetime({ rpc, contractId }: ContractReaderOptions): Promise<Finding[]> {
  const lifetime = await contractLifetime(rpc, contractId);
  if (!lifetime) return [];
  const { latestLedger, instanceUntil, code } = lifetime;
  const entries = [{ part: "instance", flag: `--id ${contractId}`, until: instanceUntil }];
  if (code) entries.push({ part: "code", flag: `--wasm-hash ${code.hash}`, until: code.until });

  return entries.flatMap(({ part, flag, until }) => {
    const left = (until - latestLedger) * LEDGER_INTERVAL;
    if (left > ARCHIVAL_NEAR) return [];
    if (left < 0) {
      const text = `Its ${part} is archived. Whoever calls it next has to pay to restore it.`;
      return fault(text, `Run ${rentCommand("restore", flag)} from any funded account.`);
    }
    return (left < ARCHIVAL_IMMINENT ? fault : warning)(
      `Its ${part} will be archived in about ${duration(left)}, unless its rent is paid.`,
      `Run ${rentCommand("extend", flag)} from any funded account.`,
    );
  });
}

/** For Stellar's CLI. `entry` is the flag that names a contract's instance or its code. */
export function rentCommand(verb: "extend" | "restore", entry: string): string {
  return (
    `\`stellar contract ${verb} ${entry} --ledgers-to-extend ${LEDGERS_TO_EXTEND} ` +
    "--durability persistent --source-account ACCOUNT --network NETWORK`"
  );
}
