import { unixSeconds } from "../../platform/clock.ts";
import type { Faults } from "./faults.ts";
import type { LocalChain } from "./local-chain.ts";

/** The ledgers that one node can see, in the fields that its answers carry. */
export interface LedgerRange {
  latestLedger: number;
  latestLedgerCloseTime: string;
  oldestLedger: number;
  oldestLedgerCloseTime: string;
}

export function visibleRange(chain: LocalChain, { lagLedgers, stalledAt }: Faults): LedgerRange {
  const { oldestLedger, history } = chain;
  const latestLedger = Math.max(oldestLedger, stalledAt ?? chain.latestLedger - lagLedgers);
  return {
    latestLedger,
    latestLedgerCloseTime: String(unixSeconds(history.closeTime(latestLedger))),
    oldestLedger,
    oldestLedgerCloseTime: String(unixSeconds(history.closeTime(oldestLedger))),
  };
}
