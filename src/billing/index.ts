import { requireAccount } from "../accounts/callers.ts";
import type { Profiles } from "../accounts/profiles.ts";
import { TokenReader } from "../chain/contracts/token.ts";
import { TransactionSender } from "../chain/transactions/sender.ts";
import type { Engine } from "../engine/engine.ts";
import type { Product, ProductParts } from "../engine/product.ts";
import { tipSplitter } from "../payments/tip-splitter.ts";
import { tipSplitterIn } from "../platform/config/contracts.ts";
import { mount } from "../platform/http/server.ts";
import { VALID_FOR } from "./collector/attempt.ts";
import { collectorCheck } from "./collector/check.ts";
import { Collector } from "./collector/collector.ts";
import { checkCollection } from "./collector/doctor.ts";
import { collectorHealthRoute, registerCollectorMetrics } from "./collector/monitoring.ts";
import { billingConsumer } from "./consumer.ts";
import type { ChainContext } from "./context.ts";
import { billingEvents } from "./events/catalog.ts";
import { MandateExpirer } from "./mandates/expirer.ts";
import { mandateRoutes } from "./mandates/routes.ts";
import { MandatePruner } from "./mandates/unpaid.ts";
import { billingMigrations } from "./migrations.ts";
import { checkoutRoute } from "./payers/checkout.ts";
import { membershipTermsRoute } from "./payers/membership-terms.ts";
import { membershipRoute, publicMembershipRoute } from "./payers/memberships.ts";
import { PRODUCT } from "./product.ts";
import { billingSettings } from "./settings.ts";
import { billingDeliveryPolicy } from "./delivery-policy.ts";

/** `profiles` name a merchant's jar, and show payers whom they pay. */
export function billing(profiles: Profiles): Product {
  return {
    name: PRODUCT,
    title: "Billing",
    settings: billingSettings,
    turnedOnBy: ["TIP_SPLITTER_CONTRACT_ID"],
    migrations: billingMigrations,
    deliveryPolicy: () => billingDeliveryPolicy,
    events: billingEvents,
    consumers: (engine) => [billingConsumer(billingContext(engine, profiles))],
    checks: (parts) => [collectorCheck(parts, tipSplitterIn(parts.settings).contractId)],
    doctor: {
      async chain({ settings, rpc }) {
        const contract = {
          ...tipSplitterIn(settings),
          rpc,
          passphrase: settings.NETWORK_PASSPHRASE,
        };
        return [await checkCollection(contract, settings)];
      },
    },
    create: (engine) => createBilling(engine, profiles),
  };
}

function billingContext(engine: Engine, profiles: Profiles): ChainContext {
  const contract = tipSplitter(engine);
  const network = { rpc: engine.rpc, passphrase: engine.settings.NETWORK_PASSPHRASE };
  const tokenReader = new TokenReader({ ...network, contractId: contract.token });
  return { ...engine, ...contract, tokenReader, profiles };
}

function createBilling(engine: Engine, profiles: Profiles): ProductParts {
  const context = billingContext(engine, profiles);
  registerCollectorMetrics(engine.metrics, context);
  return {
    jobs: [new MandateExpirer(context), new MandatePruner(context), ...collectors(context)],
    healthRoutes(server) {
      mount(server, "/api/v1", (api) => collectorHealthRoute(api, context));
    },
    routes(server, engine) {
      const context = billingContext(engine, profiles);
      mount(server, "/v1", (api) => {
        checkoutRoute(api, context);
        membershipTermsRoute(api, context);
        publicMembershipRoute(api, context);
      });
      mount(server, "/v1", (api) => {
        requireAccount(api, engine);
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
