import type { AccountData } from "../accounts/profiles.ts";
import { confirmationRoutes } from "../delivery/contacts/link-routes.ts";
import type { Product, ProductParts } from "../engine/product.ts";
import { tipSplitter } from "../payments/tip-splitter.ts";
import { mount } from "../platform/http/server.ts";
import { CONTACT_RULES } from "./alerts/contacts.ts";
import { phoneRoutes } from "./alerts/phone-routes.ts";
import { preferenceRoutes } from "./alerts/preference-routes.ts";
import { tipsDeliveryPolicy } from "./alerts/delivery-policy.ts";
import { bookRoutes } from "./books/routes.ts";
import { tipsConsumer } from "./consumer.ts";
import { checkSlugs } from "./creators/doctor.ts";
import { PlaceholderPruner } from "./creators/placeholder-pruner.ts";
import { creatorRoutes } from "./creators/routes.ts";
import { tipsAudience } from "./live.ts";
import { tipsMigrations } from "./migrations.ts";
import { notificationRoutes } from "./notifications/routes.ts";
import { overlayTestRoute } from "./overlay-test.ts";
import { pageRoutes } from "./pages/routes.ts";
import { tipsSettings } from "./settings.ts";
import { tipEvents } from "./webhooks/catalog.ts";
import { webhookRoutes } from "./webhooks/routes.ts";

/** Deleting a creator deletes their account, and so what `otherProducts` keep of it. */
export function tips(otherProducts: AccountData[]): Product {
  return {
    name: "tips",
    title: "Creators",
    settings: tipsSettings,
    turnedOnBy: ["TIP_SPLITTER_CONTRACT_ID"],
    migrations: tipsMigrations,
    deliveryPolicy: tipsDeliveryPolicy,
    events: tipEvents,
    consumers: (engine) => [tipsConsumer(engine, tipSplitter(engine))],
    doctor: {
      data: async (db, tables) => (tables.includes("creators") ? [await checkSlugs(db)] : []),
    },
    create: (engine) => ({
      jobs: [new PlaceholderPruner(engine, otherProducts)],
      audience: tipsAudience(engine.db),
      healthRoutes: () => undefined,
      routes: routesWith(otherProducts),
    }),
  };
}

function routesWith(otherProducts: AccountData[]): ProductParts["routes"] {
  return (server, engine) => {
    const context = { ...engine, ...tipSplitter(engine), otherProducts };
    mount(server, "/api/v1", (api) => creatorRoutes(api, context));
    confirmationRoutes(server, engine, CONTACT_RULES);
    mount(server, "/api/v1", (api) => pageRoutes(api, context));
    mount(server, "/api/v1", (api) => bookRoutes(api, context));
    mount(server, "/api/v1", (api) => overlayTestRoute(api, engine));
    mount(server, "/api/v1", (api) => {
      engine.sessions.require(api);
      notificationRoutes(api, engine);
      preferenceRoutes(api, engine);
      phoneRoutes(api, engine);
      webhookRoutes(api, engine);
    });
  };
}
