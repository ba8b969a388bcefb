import { collectDefaultMetrics } from "prom-client";
import { signInRoutes } from "../accounts/routes.ts";
import { unsubscribeRoutes } from "../delivery/contacts/link-routes.ts";
import { channelHealthRoutes } from "../delivery/health-routes.ts";
import { serveEndpointApi } from "../engine/endpoints/routes.ts";
import { forRequests, type Engine } from "../engine/engine.ts";
import type { ProductParts } from "../engine/product.ts";
import type { HealthMonitor } from "../platform/health/monitor.ts";
import { healthRoutes } from "../platform/health/probes.ts";
import { noteForwardedRequests } from "../platform/health/proxy.ts";
import { noteFailingRequests } from "../platform/health/requests.ts";
import { statusRoute } from "../platform/health/routes.ts";
import { measureRequests, metricsRoute } from "../platform/http/metrics.ts";
import { serveReference } from "../platform/http/openapi/reference.ts";
import { exemptFromLimits } from "../platform/http/rate-limits.ts";
import { createServer, mount, type Server } from "../platform/http/server.ts";
import { creatorProfiles } from "../tips/creators/profiles.ts";
import { operatorRoutes } from "./admin/routes.ts";
import { productsOn } from "./products.ts";
import { serveWebApp } from "./web.ts";

/** `api` serves requests and sockets alone; `worker` serves only health and metrics. */
export type Role = "all" | "api" | "worker";

/** The schemes that a route's `security` may name. */
const bearerTokens = {
  session: "The `jwt` from `POST /api/v1/auth/verify`.",
  apiKey: "A key from `POST /api/v1/api-keys`.",
  admin: "The operator's `ADMIN_TOKEN`.",
  metrics: "`METRICS_TOKEN`. If it is unset, direct callers on a private network need none.",
};

export async function buildServer(
  engine: Engine,
  products: ProductParts[],
  role: Role,
  monitor: HealthMonitor,
): Promise<Server> {
  const { settings, metrics } = engine;
  const server = await createServer(engine);
  if (role !== "worker") noteForwardedRequests(server, engine);
  noteFailingRequests(server, engine);
  if (role !== "worker") await serveReference(server, bearerTokens);
  if (settings.METRICS_ENABLED) {
    collectDefaultMetrics({ register: metrics });
    monitor.registerMetrics(metrics);
    measureRequests(server, metrics);
    metricsRoute(server, metrics, settings.METRICS_TOKEN);
  }
  mount(server, "", (health) => {
    exemptFromLimits(health);
    mount(health, "/api/v1", (api) => healthRoutes(api, engine));
    mount(health, "/api/v1", (api) => statusRoute(api, monitor, engine.clock));
    for (const product of products) product.healthRoutes(health);
    mount(health, "/api/v1", (api) => channelHealthRoutes(api, engine));
  });
  if (role === "worker") return server;

  const forRoutes = forRequests(engine);
  const signIn = { ...forRoutes, profiles: creatorProfiles };
  mount(server, "/api/v1", (api) => signInRoutes(api, signIn));
  // The operator's bulk work may outlast the timeouts of a request.
  await operatorRoutes(server, engine, monitor);
  unsubscribeRoutes(server, forRoutes);
  const catalogs = productsOn(settings).flatMap(({ events }) => events ?? []);
  serveEndpointApi(server, forRoutes, catalogs);
  for (const product of products) product.routes(server, forRoutes);
  serveWebApp(server, forRoutes);
  return server;
}
