import { apiKeyRoutes } from "../accounts/api-keys/routes.ts";
import { mount, type Server } from "../platform/http/server.ts";
import type { Engine } from "./engine.ts";

/** What a merchant needs around mandates: API keys, webhook endpoints and events. */
export function billingApiRoutes(server: Server, engine: Engine): void {
  mount(server, "/api/v1", (api) => apiKeyRoutes(api, engine));
}
