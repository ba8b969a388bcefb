import { signInRoutes } from "../accounts/routes.ts";
import { healthRoutes } from "../platform/http/health-routes.ts";
import { metricsRoute } from "../platform/http/metrics-route.ts";
import { createServer, mount, type Server } from "../platform/http/server.ts";
import { creatorProfiles } from "../tips/creators/profiles.ts";
import { operatorRoutes } from "./admin-routes.ts";
import type { Role } from "./app.ts";
import type { Engine } from "./engine.ts";
import { messagingHealthRoutes, messagingRoutes } from "./messaging.ts";
import type { Product } from "./product.ts";

export async function buildServer(
  engine: Engine,
  products: Product[],
  role: Role,
): Promise<Server> {
  const { settings } = engine;
  const server = await createServer(settings, engine.log);
  if (settings.METRICS_ENABLED) metricsRoute(server, engine.metrics, settings.METRICS_TOKEN);
  mount(server, "/api/v1", (api) => healthRoutes(api, engine));
  for (const product of products) product.healthRoutes(server);
  messagingHealthRoutes(server, engine);
  if (role === "worker") return server;

  const signIn = { ...engine, appBaseUrl: settings.APP_BASE_URL, profiles: creatorProfiles };
  mount(server, "/api/v1", (api) => signInRoutes(api, signIn));
  await operatorRoutes(server, engine);
  messagingRoutes(server, engine);
  for (const product of products) product.routes(server);
  return server;
}
