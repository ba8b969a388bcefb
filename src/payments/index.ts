import { sql } from "kysely";
import { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import { indexerHealthRoutes } from "../chain/health-routes.ts";
import type { Engine } from "../engine/engine.ts";
import type { Product, ProductSource } from "../engine/product.ts";
import type { Db } from "../platform/database/database.ts";
import { fault, ok } from "../platform/health/check.ts";
import { mount } from "../platform/http/server.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { ChainReads } from "./chain-reads.ts";
import { paymentsConsumer } from "./consumer.ts";
import { paymentsMigrations } from "./migrations.ts";
import { PAYMENTS, TIP_SPLITTER, tipSplitter } from "./tip-splitter.ts";

/** Returns the transaction of the newest payment in the books. Payments keeps no history itself. */
type NewestTransaction = (db: Db) => Promise<string | undefined>;

/** What tips and billing stand on: the tip-splitter as a source, and the log of its payments. */
export function payments(newestTransaction: NewestTransaction): Product {
  return {
    name: PAYMENTS,
    title: "Payments",
    turnedOnBy: ["TIP_SPLITTER_CONTRACT_ID"],
    migrations: paymentsMigrations,
    sources: [
      {
        name: TIP_SPLITTER,
        title: "Tips indexer",
        idSetting: "TIP_SPLITTER_CONTRACT_ID",
        startSetting: "INDEXER_START_LEDGER",
        expected,
        checkSwitch: (engine, previousId, signal) =>
          checkSwitch(engine, { previousId, newestTransaction }, signal),
      },
    ],
    consumers: (engine) => [
      {
        ...paymentsConsumer(engine.db, tipSplitter(engine)),
        async retire(tx, previousId) {
          await sql`truncate jars, recurring_tips`.execute(tx);
          return `The jars and schedules of ${previousId} are forgotten.`;
        },
      },
    ],
    create: (engine) => ({
      jobs: [],
      routes: () => undefined,
      healthRoutes(server) {
        const context = { ...engine, stream: TIP_SPLITTER };
        mount(server, "/api/v1", (api) => indexerHealthRoutes(api, context));
      },
    }),
  };
}

const expected: ProductSource["expected"] = ({ USDC_CONTRACT_ID: wanted }) => ({
  title: "Tip-splitter",
  kind: "a tip-splitter",
  knownBy: "get_token",
  async examine(contract) {
    const token = await new TipSplitterReader(contract).getToken();
    if (token === wanted) return ok("It answers, and takes tips in the expected token.");
    const mismatch = fault(
      "The tip-splitter takes tips in another token than USDC_CONTRACT_ID, so nothing is indexed.",
      `Set USDC_CONTRACT_ID=${token}, or check TIP_SPLITTER_CONTRACT_ID.`,
    );
    return { ...mismatch, stopsStart: true };
  },
});

/** A switch empties every creator's books, so it is refused where it looks like a slip. */
async function checkSwitch(
  engine: Engine,
  { previousId, newestTransaction }: { previousId: string; newestTransaction: NewestTransaction },
  signal: AbortSignal,
): Promise<void> {
  const { reader, token, contractId } = tipSplitter(engine);
  await new ChainReads(reader, token).checkToken(signal);
  const txHash = contractId === previousId ? await newestTransaction(engine.db) : undefined;
  if (txHash !== undefined && (await reader.transfersIn(txHash, signal))) {
    throw new OperatorError(
      `The books are already those of ${contractId}, and the network has not been reset: it still ` +
        "has their newest tip. Set TIP_SPLITTER_CONTRACT_ID to the new contract, or use --from.",
    );
  }
}
