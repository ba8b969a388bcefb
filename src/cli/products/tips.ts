import type { ChainContext } from "../../billing/context.ts";
import { billingRider } from "../../billing/following/rider.ts";
import { eraseMerchant, retireMandates } from "../../billing/mandates/endings.ts";
import { indexerHealthRoutes } from "../../chain/health-routes.ts";
import { confirmationRoutes } from "../../delivery/contacts/link-routes.ts";
import { mount } from "../../platform/http/server.ts";
import { CONTACT_RULES } from "../../tips/alerts/contacts.ts";
import { phoneRoutes } from "../../tips/alerts/phone-routes.ts";
import { preferenceRoutes } from "../../tips/alerts/preference-routes.ts";
import { retireBooks } from "../../tips/books/past.ts";
import { bookRoutes } from "../../tips/books/routes.ts";
import { PlaceholderPruner } from "../../tips/creators/placeholder-pruner.ts";
import { creatorRoutes } from "../../tips/creators/routes.ts";
import { tipsIndexer } from "../../tips/indexing/indexer.ts";
import { checkNewContract } from "../../tips/indexing/new-contract.ts";
import { tipsAudience } from "../../tips/live.ts";
import { notificationRoutes } from "../../tips/notifications/routes.ts";
import { pageRoutes } from "../../tips/pages/routes.ts";
import { TIPS_STREAM } from "../../tips/stream.ts";
import { webhookDeliveryRoutes } from "../../tips/webhooks/delivery-routes.ts";
import { webhookRoutes } from "../../tips/webhooks/routes.ts";
import type { Engine } from "../app/engine.ts";
import { billingContext, billingProduct } from "./billing.ts";
import { follow, type FollowedContract } from "./followed-contract.ts";
import type { Product } from "./product.ts";

/** Billing rides on its indexer. */
export function tipsContract(
  engine: Engine,
): (FollowedContract & { chain: ChainContext }) | undefined {
  const { TIP_SPLITTER_CONTRACT_ID: contractId, USDC_CONTRACT_ID: token } = engine.settings;
  if (contractId === undefined || token === undefined) return undefined;
  const chain = billingContext(engine, { contractId, token });
  return {
    chain,
    stream: TIPS_STREAM,
    indexer: tipsIndexer({ ...engine, ...chain, rider: billingRider(chain) }),
    checkSwitch: (previousId, signal) => checkNewContract(chain, previousId, signal),
    async retire(tx, previousId) {
      const count = await retireBooks(tx, previousId, engine.clock());
      const ended = await retireMandates({ ...chain, db: tx });
      return `Tips of ${previousId} moved to the table past_tips: ${count}. Mandates ended: ${ended}.`;
    },
  };
}

/** With billing, which the same contract turns on. */
export async function tipsProduct(engine: Engine): Promise<Product | undefined> {
  const contract = tipsContract(engine);
  if (!contract) return undefined;
  const { chain, stream } = contract;
  const { reader, token } = chain;
  const follower = await follow(engine, contract);
  const billing = billingProduct(engine, chain);

  return {
    jobs: [follower, new PlaceholderPruner(engine), ...billing.jobs],
    audience: tipsAudience(engine.db),
    healthRoutes(server) {
      mount(server, "/api/v1", (api) => indexerHealthRoutes(api, { ...engine, stream }));
      billing.healthRoutes(server);
    },
    routes(server) {
      const context = { ...engine, reader, token, eraseElsewhere: eraseMerchant };
      mount(server, "/api/v1", (api) => creatorRoutes(api, context));
      confirmationRoutes(server, engine, CONTACT_RULES);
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
