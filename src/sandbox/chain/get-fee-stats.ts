import type { LedgerRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { BASE_INCLUSION_FEE } from "./transactions/fees.ts";

const STATISTICS = [
  ...["max", "min", "mode"],
  ...[10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99].map((percentile) => `p${percentile}`),
];

/** Every transaction here pays the going rate, so all the statistics are that rate. */
export function getFeeStats(chain: LocalChain, { latestLedger }: LedgerRange): object {
  return {
    sorobanInclusionFee: distribution(chain.queue.inclusionFee),
    inclusionFee: distribution(BASE_INCLUSION_FEE),
    latestLedger,
  };
}

function distribution(fee: bigint): object {
  const statistics = Object.fromEntries(STATISTICS.map((name) => [name, String(fee)]));
  return { ...statistics, transactionCount: "1", ledgerCount: 1 };
}
