import { apiKeyRoutes } from "../accounts/api-keys/routes.ts";
import { requireMerchant } from "../billing/access.ts";
import { endpointDeliveryRoutes } from "../billing/endpoints/delivery-routes.ts";
import { endpointRoutes } from "../billing/endpoints/routes.ts";
import { eventRoutes } from "../billing/events/routes.ts";
import { mount, type Server } from "../platform/http/server.ts";
import type { Engine } from "./engine.ts";

/** What a merchant needs around mandates: API keys, webhook endpoints and events. */
export function billingApiRoutes(server: Server, engine: Engine): void {
  mount(server, "/api/v1", (api) => apiKeyRoutes(api, engine));
  mount(server, "/v1", (api) => {
    requireMerchant(api, engine);
    endpointRoutes(api, engine);
    endpointDeliveryRoutes(api, engine);
    eventRoutes(api, engine);
  });
}
