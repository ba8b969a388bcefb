import { billingRider } from "../billing/following/rider.ts";
import { eraseMerchant } from "../billing/mandates/endings.ts";
import { checkContract, Follower } from "../chain/follower.ts";
import { indexerHealthRoutes } from "../chain/health-routes.ts";
import { registerChainMetrics } from "../chain/metrics.ts";
import { confirmationRoutes } from "../delivery/contacts/link-routes.ts";
import { mount } from "../platform/http/server.ts";
import { tipsIndexer } from "../tips/indexing/indexer.ts";
import { EMAIL_LINK } from "../tips/alerts/contacts.ts";
import { phoneRoutes } from "../tips/alerts/phone-routes.ts";
import { preferenceRoutes } from "../tips/alerts/preference-routes.ts";
import { bookRoutes } from "../tips/books/routes.ts";
import { PlaceholderPruner } from "../tips/creators/placeholder-pruner.ts";
import { creatorRoutes } from "../tips/creators/routes.ts";
import { tipsAudience } from "../tips/live.ts";
import { notificationRoutes } from "../tips/notifications/routes.ts";
import { pageRoutes } from "../tips/pages/routes.ts";
import { webhookDeliveryRoutes } from "../tips/webhooks/delivery-routes.ts";
import { webhookRoutes } from "../tips/webhooks/routes.ts";
import { billingContext, billingProduct } from "./billing.ts";
import type { Engine } from "./engine.ts";
import type { Product } from "./product.ts";

/** With billing, which the same contract turns on. */
export async function tipsProduct(engine: Engine): Promise<Product | undefined> {
  const { db, settings } = engine;
  const { TIP_SPLITTER_CONTRACT_ID: contractId, USDC_CONTRACT_ID: token } = settings;
  if (contractId === undefined || token === undefined) return undefined;

  const passphrase = settings.NETWORK_PASSPHRASE;
  const chain = billingContext(engine, { contractId, token });
  const { reader } = chain;
  const indexer = tipsIndexer({ ...engine, contractId, token, reader, rider: billingRider(chain) });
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

  const billing = billingProduct(engine, chain);

  return {
    jobs: [follower, new PlaceholderPruner(engine), ...billing.jobs],
    audience: tipsAudience(db),
    healthRoutes(server) {
      mount(server, "/api/v1", (api) => indexerHealthRoutes(api, { ...engine, stream }));
      billing.healthRoutes(server);
    },
    routes(server) {
      const context = { ...engine, reader, token, eraseElsewhere: eraseMerchant };
      mount(server, "/api/v1", (api) => creatorRoutes(api, context));
      confirmationRoutes(server, engine, EMAIL_LINK);
      mount(server, "/api/v1", (api) => pageRoutes(api, context));
      mount(server, "/api/v1", (api) => bookRoutes(api, context));
      mount(server, "/api/v1", (api) => {
        engine.sessions.require(api);
        notificationRoutes(api, engine);
        preferenceRoutes(api, engine);
        phoneRoutes(api, engine);
        webhookRoutes(api, engine);
        webhookDeliveryRoutes(api, engine);
      });
      billing.routes(server);
    },
  };
}
