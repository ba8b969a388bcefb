import type { FastifyRequest } from "fastify";
import ipaddr from "ipaddr.js";
import { Counter, Histogram, type Registry } from "prom-client";
import { z } from "zod";
import { SECOND } from "../clock.ts";
import { bearerToken, isSameSecret } from "./bearer.ts";
import type { Server } from "./server.ts";

const NEARBY_RANGES = ["loopback", "private", "uniqueLocal"];
const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-real-ip"];

const refusal = z.object({ error: z.string() });

const schema = {
  summary: "Prometheus metrics",
  tags: ["Operations"],
  security: [{ metrics: [] }],
  response: {
    200: { content: { "text/plain": { schema: z.string() } } },
    401: refusal,
    403: refusal,
  },
};

export function metricsRoute(server: Server, registry: Registry, token: string | undefined): void {
  server.get("/metrics", { schema }, async (request, reply) => {
    const given = bearerToken(request);
    if (token !== undefined && given === undefined) {
      return reply.status(401).send({ error: "Unauthorized" });
    }
    const allowed = token === undefined ? isNearby(request) : isSameSecret(given ?? "", token);
    if (!allowed) return reply.status(403).send({ error: "Forbidden" });
    return reply.type(registry.contentType).send(await registry.metrics());
  });
}

/** A proxy is nearby too, but whoever it speaks for may be anywhere. */
function isNearby({ headers, socket }: FastifyRequest): boolean {
  if (socket.remoteAddress === undefined || PROXY_HEADERS.some((name) => name in headers)) {
    return false;
  }
  return NEARBY_RANGES.includes(ipaddr.process(socket.remoteAddress).range());
}

/** The names are Novatip's, so that its dashboards and alerts keep working. */
export function measureRequests(server: Server, registry: Registry): void {
  const common = { labelNames: ["method", "route", "status"], registers: [registry] };
  const requests = new Counter({
    name: "novatip_http_requests_total",
    help: "HTTP requests answered.",
    ...common,
  });
  const duration = new Histogram({
    name: "novatip_http_request_duration_seconds",
    help: "How long HTTP requests took.",
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5],
    ...common,
  });

  server.addHook("onResponse", (request, reply, done) => {
    const labels = {
      method: request.method,
      // The template, never the path: callers could make series without end.
      route: request.routeOptions.url ?? "unmatched_route",
      status: reply.statusCode,
    };
    requests.inc(labels);
    duration.observe(labels, reply.elapsedTime / SECOND);
    done();
  });
}
