import { RecurringReader } from "../chain/contracts/recurring.ts";
import { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import { TokenReader } from "../chain/contracts/token.ts";
import { TransactionSender } from "../chain/transactions/sender.ts";
import type { Engine } from "../engine/engine.ts";
import type { Product, ProductParts } from "../engine/product.ts";
import { tipSplitterIn } from "../platform/config/contracts.ts";
import { mount } from "../platform/http/server.ts";
import { creatorProfiles } from "../tips/creators/profiles.ts";
import type { Rider } from "../tips/indexing/rider.ts";
import { requireMerchant } from "./access.ts";
import { VALID_FOR } from "./collector/attempt.ts";
import { collectorCheck } from "./collector/check.ts";
import { Collector } from "./collector/collector.ts";
import { checkCollection } from "./collector/doctor.ts";
import { collectorHealthRoute, registerCollectorMetrics } from "./collector/monitoring.ts";
import type { ChainContext } from "./context.ts";
import { billingRider } from "./following/rider.ts";
import { merchantData, retireMandates } from "./mandates/endings.ts";
import { MandateExpirer } from "./mandates/expirer.ts";
import { mandateRoutes } from "./mandates/routes.ts";
import { MandatePruner } from "./mandates/unpaid.ts";
import { billingMigrations } from "./migrations.ts";
import { checkoutRoute } from "./payers/checkout.ts";
import { membershipTermsRoute } from "./payers/membership-terms.ts";
import { membershipRoute, publicMembershipRoute } from "./payers/memberships.ts";
import { PRODUCT } from "./product.ts";
import { billingSettings } from "./settings.ts";
import { billingVoice } from "./voice.ts";

export const billing: Product = {
  name: PRODUCT,
  title: "Billing",
  settings: billingSettings,
  turnedOnBy: ["TIP_SPLITTER_CONTRACT_ID"],
  migrations: billingMigrations,
  voice: () => billingVoice,
  checks: (parts) => [collectorCheck(parts, tipSplitterIn(parts.settings).contractId)],
  doctor: {
    async chain({ settings, rpc }) {
      const contract = { ...tipSplitterIn(settings), rpc, passphrase: settings.NETWORK_PASSPHRASE };
      return [await checkCollection(contract, settings)];
    },
  },
  create: createBilling,
};

/** Billing has no follower of its own: the tips indexer does this for it. */
export const onTipSplitter = {
  rider: (engine: Engine): Rider => billingRider(billingContext(engine)),
  retire: (engine: Engine): Promise<number> => retireMandates(billingContext(engine)),
  data: merchantData,
};

function billingContext(engine: Engine): ChainContext {
  const { contractId, token } = tipSplitterIn(engine.settings);
  const network = { rpc: engine.rpc, passphrase: engine.settings.NETWORK_PASSPHRASE };
  return {
    ...engine,
    profiles: creatorProfiles,
    contractId,
    token,
    reader: new TipSplitterReader({ ...network, contractId }),
    recurring: new RecurringReader({ ...network, contractId }),
    tokenReader: new TokenReader({ ...network, contractId: token }),
  };
}

function createBilling(engine: Engine): ProductParts {
  const context = billingContext(engine);
  registerCollectorMetrics(engine.metrics, context);
  return {
    jobs: [new MandateExpirer(context), new MandatePruner(context), ...collectors(context)],
    healthRoutes(server) {
      mount(server, "/api/v1", (api) => collectorHealthRoute(api, context));
    },
    routes(server) {
      mount(server, "/v1", (api) => {
        checkoutRoute(api, context);
        membershipTermsRoute(api, context);
        publicMembershipRoute(api, context);
      });
      mount(server, "/v1", (api) => {
        requireMerchant(api, engine);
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
