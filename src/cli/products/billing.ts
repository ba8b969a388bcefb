import { apiKeyRoutes } from "../../accounts/api-keys/routes.ts";
import { requireMerchant } from "../../billing/access.ts";
import { VALID_FOR } from "../../billing/collector/attempt.ts";
import { Collector } from "../../billing/collector/collector.ts";
import {
  collectorHealthRoute,
  registerCollectorMetrics,
} from "../../billing/collector/monitoring.ts";
import type { ChainContext } from "../../billing/context.ts";
import { endpointDeliveryRoutes } from "../../billing/endpoints/delivery-routes.ts";
import { endpointRoutes } from "../../billing/endpoints/routes.ts";
import { eventRoutes } from "../../billing/events/routes.ts";
import { MandateExpirer } from "../../billing/mandates/expirer.ts";
import { mandateRoutes } from "../../billing/mandates/routes.ts";
import { MandatePruner } from "../../billing/mandates/unpaid.ts";
import { checkoutRoute } from "../../billing/payers/checkout.ts";
import { membershipTermsRoute } from "../../billing/payers/membership-terms.ts";
import { membershipRoute, publicMembershipRoute } from "../../billing/payers/memberships.ts";
import { RecurringReader } from "../../chain/contracts/recurring.ts";
import { TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import { TokenReader } from "../../chain/contracts/token.ts";
import { TransactionSender } from "../../chain/transactions/sender.ts";
import { mount } from "../../platform/http/server.ts";
import type { Engine } from "../app/engine.ts";
import type { Product } from "./product.ts";

export function billingContext(
  engine: Engine,
  { contractId, token }: { contractId: string; token: string },
): ChainContext {
  const network = { rpc: engine.rpc, passphrase: engine.settings.NETWORK_PASSPHRASE };
  return {
    ...engine,
    contractId,
    token,
    reader: new TipSplitterReader({ ...network, contractId }),
    recurring: new RecurringReader({ ...network, contractId }),
    tokenReader: new TokenReader({ ...network, contractId: token }),
  };
}

/** It has no follower of its own: the tips indexer carries `billingRider`. */
export function billingProduct(engine: Engine, context: ChainContext): Product {
  registerCollectorMetrics(engine.metrics, context);
  return {
    jobs: [new MandateExpirer(context), new MandatePruner(context), ...collectors(context)],
    healthRoutes(server) {
      mount(server, "/api/v1", (api) => collectorHealthRoute(api, context));
    },
    routes(server) {
      mount(server, "/api/v1", (api) => apiKeyRoutes(api, engine));
      mount(server, "/v1", (api) => {
        checkoutRoute(api, context);
        membershipTermsRoute(api, context);
        publicMembershipRoute(api, context);
      });
      mount(server, "/v1", (api) => {
        requireMerchant(api, engine);
        endpointRoutes(api, engine);
        endpointDeliveryRoutes(api, engine);
        eventRoutes(api, engine);
        mandateRoutes(api, context);
      });
      mount(server, "/v1", (api) => {
        engine.sessions.require(api);
        membershipRoute(api, context);
      });
    },
  };
}

function collectors(context: ChainContext): Collector[] {
  const { rpc, clock, settings } = context;
  const { COLLECTOR_SECRET_KEY: secretKey, NETWORK_PASSPHRASE: passphrase } = settings;
  if (secretKey === undefined) return [];
  const limits = { maxFee: settings.COLLECT_MAX_FEE, validForMs: VALID_FOR };
  const sender = new TransactionSender({ rpc, clock, passphrase, secretKey, ...limits });
  return [new Collector({ ...context, sender })];
}
