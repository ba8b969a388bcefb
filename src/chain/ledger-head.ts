import { SECOND } from "../platform/clock.ts";
import type { Rpc } from "./rpc.ts";
import { transactionRecord } from "./transactions/records.ts";

export interface LedgerHead {
  ledger: number;
  closedAt: Date;
  /** The average over the node's history, kept within what Stellar's networks have shown. */
  secondsPerLedger: number;
}

const FASTEST_LEDGER_SECONDS = 5;
const SLOWEST_LEDGER_SECONDS = 6;

export async function ledgerHead(rpc: Rpc, signal?: AbortSignal): Promise<LedgerHead> {
  // getHealth has close times only from RPC 27.1, and getLatestLedger sends a whole ledger.
  const known = await transactionRecord(rpc, "0".repeat(64), signal);
  const seconds = known.latestLedgerCloseTime - known.oldestLedgerCloseTime;
  const measured = seconds / Math.max(1, known.latestLedger - known.oldestLedger);
  return {
    ledger: known.latestLedger,
    closedAt: new Date(known.latestLedgerCloseTime * SECOND),
    secondsPerLedger: Math.min(Math.max(measured, FASTEST_LEDGER_SECONDS), SLOWEST_LEDGER_SECONDS),
  };
}
