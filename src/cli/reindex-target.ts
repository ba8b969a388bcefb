import { billingRider } from "../billing/following/rider.ts";
import { retireMandates } from "../billing/mandates/endings.ts";
import { InvoiceReader } from "../chain/contracts/invoice.ts";
import type { Indexer } from "../chain/follower.ts";
import { invoicesIndexer } from "../invoices/indexing/indexer.ts";
import { checkNewInvoiceContract } from "../invoices/new-contract.ts";
import { forgetInvoices } from "../invoices/state/store.ts";
import type { Db } from "../platform/database/database.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { retireBooks } from "../tips/books/past.ts";
import { tipsIndexer } from "../tips/indexing/indexer.ts";
import { checkNewContract } from "../tips/indexing/new-contract.ts";
import { billingContext } from "./billing.ts";
import type { Engine } from "./engine.ts";

/** What a product supplies to have its stream reindexed. */
export interface ReindexTarget {
  indexer: Indexer<unknown, unknown>;
  /** The setting that says where a first run starts. */
  startSetting: "INDEXER_START_LEDGER" | "NOTIFICATIONS_START_LEDGER";
  /** Throws unless the contract in the settings can take the place of `previousId`. */
  checkSwitch(previousId: string, signal: AbortSignal): Promise<void>;
  /** Sets aside what came from `previousId`, and answers a sentence for the operator. */
  retire(tx: Db, previousId: string): Promise<string>;
}

/** Of each product that is turned on. */
export function reindexTargets(engine: Engine): ReindexTarget[] {
  const targets = [tipsTarget(engine), invoicesTarget(engine)].filter((each) => each !== undefined);
  if (targets.length > 0) return targets;
  throw new OperatorError(
    "There is nothing to reindex: set TIP_SPLITTER_CONTRACT_ID or NOTIFICATIONS_CONTRACT_ID.",
  );
}

function tipsTarget(engine: Engine): ReindexTarget | undefined {
  const { clock, settings } = engine;
  const { TIP_SPLITTER_CONTRACT_ID: contractId, USDC_CONTRACT_ID: token } = settings;
  if (contractId === undefined || token === undefined) return undefined;
  const context = billingContext(engine, { contractId, token });
  return {
    indexer: tipsIndexer({ ...engine, ...context, rider: billingRider(context) }),
    startSetting: "INDEXER_START_LEDGER",
    checkSwitch: (previousId, signal) => checkNewContract(context, previousId, signal),
    async retire(tx, previousId) {
      const count = await retireBooks(tx, previousId, clock());
      const ended = await retireMandates({ ...context, db: tx });
      return `Tips of ${previousId} moved to the table past_tips: ${count}. Mandates ended: ${ended}.`;
    },
  };
}

function invoicesTarget(engine: Engine): ReindexTarget | undefined {
  const { rpc, settings } = engine;
  const { NOTIFICATIONS_CONTRACT_ID: contractId, NETWORK_PASSPHRASE: passphrase } = settings;
  if (contractId === undefined) return undefined;
  const reader = new InvoiceReader({ rpc, contractId, passphrase });
  const context = { ...engine, contractId, reader };
  return {
    indexer: invoicesIndexer(context),
    startSetting: "NOTIFICATIONS_START_LEDGER",
    checkSwitch: (previousId, signal) => checkNewInvoiceContract(context, previousId, signal),
    retire: async (tx, previousId) =>
      `Invoices of ${previousId} forgotten: ${await forgetInvoices(tx)}. Subscriptions are kept.`,
  };
}
