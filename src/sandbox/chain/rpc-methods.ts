import { unixSeconds } from "../../platform/clock.ts";
import type { Faults, SimulationFault } from "./faults.ts";
import { getEvents } from "./get-events.ts";
import { getFeeStats } from "./get-fee-stats.ts";
import { getLatestLedger, PROTOCOL_VERSION } from "./get-latest-ledger.ts";
import { getLedgerEntries } from "./get-ledger-entries.ts";
import { getTransaction } from "./get-transaction.ts";
import { type LedgerRange, visibleRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { INTERNAL_ERROR, RpcError } from "./rpc-error.ts";
import { sendTransaction } from "./send-transaction.ts";
import { simulateTransaction } from "./simulate-transaction.ts";

export type RpcMethod = (params: unknown, fault?: SimulationFault) => object;

const MOST_HEALTHY_LATENCY_SECONDS = 30;

export function rpcMethods(chain: LocalChain, faults: Faults): Map<string, RpcMethod> {
  const range = () => visibleRange(chain, faults);
  return new Map(
    Object.entries<RpcMethod>({
      getHealth: () => {
        // Only when told to stall: a local chain rests whenever nobody closes its ledgers.
        if (faults.stalledAt !== undefined) checkLatency(range(), chain.clock());
        return { status: "healthy", ...range(), ledgerRetentionWindow: chain.retention };
      },
      getNetwork: () => ({ passphrase: chain.passphrase, protocolVersion: PROTOCOL_VERSION }),
      getLatestLedger: () => getLatestLedger(range()),
      getEvents: (params) => getEvents({ history: chain.history, range: range(), faults }, params),
      getFeeStats: () => getFeeStats(chain, range()),
      getLedgerEntries: (params) => getLedgerEntries(chain, range(), params),
      sendTransaction: (params) => sendTransaction({ chain, faults, range: range() }, params),
      getTransaction: (params) => getTransaction(chain, range(), params),
      simulateTransaction: (params, fault) => simulateWith(fault, chain, range(), params),
    }),
  );
}

function checkLatency({ latestLedgerCloseTime }: LedgerRange, now: Date): void {
  const latency = unixSeconds(now) - Number(latestLedgerCloseTime);
  if (latency <= MOST_HEALTHY_LATENCY_SECONDS) return;
  throw new RpcError(
    INTERNAL_ERROR,
    `latency (${latency}s) since last known ledger closed is too high ` +
      `(>${MOST_HEALTHY_LATENCY_SECONDS}s)`,
  );
}

function simulateWith(
  fault: SimulationFault | undefined,
  chain: LocalChain,
  range: LedgerRange,
  params: unknown,
): object {
  const { latestLedger } = range;
  const simulate = (): object => simulateTransaction(chain, range, params);
  if (!fault) return simulate();
  if (fault === "failedRead") {
    return { error: "HostError: Error(Storage, MissingValue)", latestLedger };
  }
  if ("simulationError" in fault) return { error: fault.simulationError, latestLedger };
  return chain.storage.hiding(fault.failedRead, simulate);
}
