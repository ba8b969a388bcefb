import type { FastifyRequest } from "fastify";
import ipaddr from "ipaddr.js";
import type { Registry } from "prom-client";
import { z } from "zod";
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
