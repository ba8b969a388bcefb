import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { Keypair } from "@stellar/stellar-sdk/base";
import { startPostgres } from "../../scripts/postgres.ts";
import { everyLimitAt } from "../../src/platform/config/groups/limits.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { startFleet } from "./fleet.ts";
import { seeded } from "./random.ts";
import { startReceivers } from "./receivers.ts";

export const LEDGER_MS = 500;
const WEBHOOK_TIMEOUT_MS = 2000;
/** What docs/architecture.md promises, so it is not read from the product. */
export const LEASE_MS = WEBHOOK_TIMEOUT_MS + 25_000;

export type World = Awaited<ReturnType<typeof startWorld>>;

/** A chain behind two RPC nodes, the receivers, a database, and the product's processes. */
export async function startWorld({ seed, embedded, build, folder }) {
  const chain = new LocalChain();
  const splitter = new TipSplitter(chain, { feeBps: 150 });
  const collector = Keypair.random();
  chain.accounts.fund(collector.publicKey());
  const nodes = [await serveRpc(chain), await serveRpc(chain)];
  const receivers = await startReceivers(seeded(seed, "receivers"));
  const postgres = embedded ? undefined : await startPostgres();

  const key = () => randomBytes(32).toString("hex");
  const environment = {
    ...everyLimitAt(1_000_000_000),
    ...(postgres && { DATABASE_URL: postgres.url }),
    DATA_DIR: join(folder, "data"),
    NODE_ENV: "production",
    TRUST_PROXY: "0",
    HOST: "127.0.0.1",
    PORT: "0",
    ADMIN_TOKEN: key(),
    JWT_SECRET: key(),
    ENCRYPTION_KEY: key(),
    STELLAR_NETWORK: "local",
    SOROBAN_RPC_URL: nodes.map(({ url }) => url).join(),
    TIP_SPLITTER_CONTRACT_ID: splitter.contractId,
    USDC_CONTRACT_ID: splitter.token,
    INDEXER_RPC_TIMEOUT_MS: "3000",
    INDEXER_POLL_LIMIT: "500",
    WEBHOOK_ALLOW_PRIVATE_HOSTS: "true",
    WEBHOOK_TIMEOUT_MS: String(WEBHOOK_TIMEOUT_MS),
    // Receivers are slow on purpose, and the busiest must still keep up with a full run.
    WEBHOOK_ENDPOINT_CONCURRENCY: "64",
    DELIVERY_RETRY_SCHEDULE: "1s,2s,3s",
    COLLECTOR_SECRET_KEY: collector.secret(),
    COLLECT_MIN_PERIOD: "5s",
    COLLECT_DAILY_FEE_BUDGET: "5000",
  };
  const roles = embedded ? ["all"] : ["api", "api", "worker", "worker"];
  const fleet = startFleet(roles, { build, folder, environment });
  const ledgers = setInterval(() => chain.closeLedger(), LEDGER_MS);

  return {
    ...{ seed, chain, splitter, nodes, receivers, postgres, environment, fleet },
    api: fleet.api,
    async close() {
      clearInterval(ledgers);
      await fleet.stop("SIGKILL");
      receivers.close();
      await Promise.all([postgres?.stop(), ...nodes.map((node) => node.close())]);
    },
  };
}
