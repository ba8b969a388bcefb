import type { Faults } from "./faults.ts";
import { getEvents } from "./get-events.ts";
import { getFeeStats } from "./get-fee-stats.ts";
import { getLatestLedger, PROTOCOL_VERSION } from "./get-latest-ledger.ts";
import { getLedgerEntries } from "./get-ledger-entries.ts";
import { getTransaction } from "./get-transaction.ts";
import { visibleRange } from "./ledger-range.ts";
import type { LocalChain } from "./local-chain.ts";
import { sendTransaction } from "./send-transaction.ts";
import { simulateTransaction } from "./simulate-transaction.ts";

export type RpcMethod = (params: unknown) => object;

export function rpcMethods(chain: LocalChain, faults: Faults): Map<string, RpcMethod> {
  const range = () => visibleRange(chain, faults.lagLedgers);
  return new Map(
    Object.entries<RpcMethod>({
      getHealth: () => ({ status: "healthy", ...range(), ledgerRetentionWindow: chain.retention }),
      getNetwork: () => ({ passphrase: chain.passphrase, protocolVersion: PROTOCOL_VERSION }),
      getLatestLedger: () => getLatestLedger(range()),
      getEvents: (params) => {
        const { emptyPageForExpiredCursor } = faults;
        const node = { history: chain.history, range: range(), emptyPageForExpiredCursor };
        return getEvents(node, params);
      },
      getFeeStats: () => getFeeStats(chain, range()),
      getLedgerEntries: (params) => getLedgerEntries(chain, range(), params),
      sendTransaction: (params) => sendTransaction({ chain, faults, range: range() }, params),
      getTransaction: (params) => getTransaction(chain, range(), params),
      simulateTransaction: (params) => simulateTransaction(chain, range(), params),
    }),
  );
}
