import { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import type { Indexer } from "../chain/follower.ts";
import type { Db } from "../platform/database/database.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { retireBooks } from "../tips/books/past.ts";
import { tipsIndexer } from "../tips/indexing/indexer.ts";
import { checkNewContract } from "../tips/indexing/new-contract.ts";
import type { Engine } from "./engine.ts";

/** What a product supplies to have its stream reindexed. */
export interface ReindexTarget {
  indexer: Indexer<unknown, unknown>;
  /** Throws unless the contract in the settings can take the place of `previousId`. */
  checkSwitch(previousId: string, signal: AbortSignal): Promise<void>;
  /** Sets aside what came from `previousId`, and answers a sentence for the operator. */
  retire(tx: Db, previousId: string): Promise<string>;
}

export function tipsTarget(engine: Engine): ReindexTarget {
  const { rpc, clock, settings } = engine;
  const { TIP_SPLITTER_CONTRACT_ID: contractId, USDC_CONTRACT_ID: token } = settings;
  if (contractId === undefined || token === undefined) {
    throw new OperatorError("There is nothing to reindex: set TIP_SPLITTER_CONTRACT_ID.");
  }
  const reader = new TipSplitterReader({
    rpc,
    contractId,
    passphrase: settings.NETWORK_PASSPHRASE,
  });
  const context = { ...engine, contractId, token, reader };
  return {
    indexer: tipsIndexer(context),
    checkSwitch: (previousId, signal) => checkNewContract(context, previousId, signal),
    async retire(tx, previousId) {
      const count = await retireBooks(tx, previousId, clock());
      return `Tips of ${previousId} moved to the table past_tips: ${count}.`;
    },
  };
}
