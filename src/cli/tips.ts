import { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import { checkContract, Follower } from "../chain/follower.ts";
import { indexerHealthRoutes } from "../chain/health-routes.ts";
import { registerChainMetrics } from "../chain/metrics.ts";
import { mount } from "../platform/http/server.ts";
import { tipsIndexer } from "../tips/indexing/indexer.ts";
import { tipRoutes } from "../tips/routes.ts";
import { webhookDeliveryRoutes } from "../tips/webhooks/delivery-routes.ts";
import { webhookRoutes } from "../tips/webhooks/routes.ts";
import type { Engine } from "./engine.ts";
import type { Product } from "./product.ts";

export async function tipsProduct(engine: Engine): Promise<Product | undefined> {
  const { db, rpc, settings } = engine;
  const { TIP_SPLITTER_CONTRACT_ID: contractId, USDC_CONTRACT_ID: token } = settings;
  if (contractId === undefined || token === undefined) return undefined;

  const passphrase = settings.NETWORK_PASSPHRASE;
  const reader = new TipSplitterReader({ rpc, contractId, passphrase });
  const indexer = tipsIndexer({ ...engine, contractId, token, reader });
  const stream = indexer.name;
  await checkContract(db, stream, contractId);
  registerChainMetrics(engine.metrics, { ...engine, stream });

  const follower = new Follower({
    ...engine,
    indexer,
    passphrase,
    startLedger: settings.INDEXER_START_LEDGER,
    pageSize: settings.INDEXER_POLL_LIMIT,
    pollIntervalMs: settings.INDEXER_POLL_INTERVAL_MS,
  });

  return {
    jobs: [follower],
    healthRoutes(server) {
      mount(server, "/api/v1", (api) => indexerHealthRoutes(api, { ...engine, stream }));
    },
    routes(server) {
      mount(server, "/api/v1", (api) => tipRoutes(api, { ...engine, reader }));
      mount(server, "/api/v1", (api) => {
        engine.sessions.require(api);
        webhookRoutes(api, engine);
        webhookDeliveryRoutes(api, engine);
      });
    },
  };
}
