import rateLimit, { normalizeIP, type FastifyRateLimitStoreCtor } from "@fastify/rate-limit";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { MINUTE, type Clock } from "../clock.ts";
import type { Settings } from "../config/settings.ts";
import { ApiError } from "./api-error.ts";
import type { Counters } from "./counters.ts";

/** A route's own budget, given as `config: { limit }`. It takes the place of the global one. */
export interface Limit {
  /** Routes that name the same bucket share it. */
  bucket: string;
  perMinute: number;
  /** The error code of the 429. */
  code: string;
  /** Whom to count against, asked after authentication. By default, the caller's IP address. */
  per?: (request: FastifyRequest) => string;
}

declare module "fastify" {
  interface FastifyContextConfig {
    /** `false` exempts the route. */
    limit?: Limit | false;
  }
}

export const RATE_LIMIT_HEADERS = [
  "X-RateLimit-Limit",
  "X-RateLimit-Remaining",
  "X-RateLimit-Reset",
  "Retry-After",
];

/** Whom a request counts against. One IPv6 subscriber has a whole /64, so that is one caller. */
export function callerOf({ ip }: FastifyRequest): string {
  // Some proxies append the client's port, which changes with each connection.
  const [, address = ip] = /^([\d.]+):\d+$/.exec(ip) ?? /^\[(.+)\](?::\d+)?$/.exec(ip) ?? [];
  return normalizeIP(address, 64);
}

/** Holds each route to its own `limit`, and the rest, unknown ones too, to the global budget. */
export async function enforceLimits(
  server: FastifyInstance,
  { settings, clock }: { settings: Settings; clock: Clock },
): Promise<void> {
  const ownLimit = (request: FastifyRequest): Limit | undefined =>
    request.routeOptions.config.limit || undefined;

  await server.register(rateLimit, {
    global: false,
    store: storeOn(server.counters, clock),
    max: (request) => ownLimit(request)?.perMinute ?? settings.RATE_LIMIT_MAX,
    timeWindow: (request) => (ownLimit(request) ? MINUTE : settings.RATE_LIMIT_WINDOW),
    keyGenerator(request) {
      const { bucket = "global", per = callerOf } = ownLimit(request) ?? {};
      return `${bucket}:${per(request)}`;
    },
    errorResponseBuilder(request, { after }) {
      const code = ownLimit(request)?.code ?? "TOO_MANY_REQUESTS";
      return new ApiError(429, code, `Too many requests. Try again in ${after}.`);
    },
  });

  const count = server.rateLimit().bind(server);
  // An address is known at once, so a flood is refused before any token is checked or body read.
  server.addHook("onRequest", async (request, reply) => {
    const { limit } = request.routeOptions.config;
    if (limit !== false && !limit?.per) await count(request, reply);
  });
  server.addHook("preValidation", async (request, reply) => {
    if (ownLimit(request)?.per) await count(request, reply);
  });
}

/** Exempts every route of `scope`. Call it before adding the routes. */
export function exemptFromLimits(scope: FastifyInstance): void {
  scope.addHook("onRoute", (route) => {
    route.config = { ...route.config, limit: false };
  });
}

/** The plugin's own stores follow neither our clock nor Redis through an outage. */
function storeOn(counters: Counters, clock: Clock): FastifyRateLimitStoreCtor {
  return class {
    incr(key: string, done: (error: null, hits: Hits) => void, windowMs: number): void {
      void counters.hit(key, windowMs).then(({ count, resetsAt }) => {
        done(null, { current: count, ttl: Math.max(1, resetsAt.getTime() - clock().getTime()) });
      });
    }

    child(): this {
      return this;
    }
  };
}

interface Hits {
  current: number;
  ttl: number;
}
