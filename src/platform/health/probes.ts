import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SECOND, type Clock } from "../clock.ts";
import type { Settings } from "../config/settings.ts";
import { timestamp } from "../http/fields.ts";
import type { Server } from "../http/server.ts";
import { version } from "../version.ts";

const tags = ["Health"];
const CHECK_DEADLINE = 2 * SECOND;

const check = z.object({
  status: z.enum(["up", "down"]),
  latencyMs: z.number(),
  error: z.string().optional(),
});

const readiness = z.object({
  status: z.enum(["ok", "degraded"]),
  checks: z.object({
    database: check,
    redis: check.optional().describe("Only with `REDIS_URL`. It does not affect `status`."),
  }),
  ts: timestamp,
});

export function healthRoutes(
  server: Server,
  { ping, clock, settings }: { ping: () => Promise<unknown>; clock: Clock; settings: Settings },
): void {
  // Anyone may call at any rate, so callers share the ping that is under way.
  let pinging: Promise<unknown> | undefined;
  const sharedPing = (): Promise<unknown> =>
    (pinging ??= ping().finally(() => (pinging = undefined)));

  for (const url of ["/health", "/health/live"]) {
    const response = { 200: z.object({ status: z.literal("ok"), ts: timestamp }) };
    server.get(url, { schema: { summary: "Is the process alive?", tags, response } }, () => ({
      status: "ok" as const,
      ts: clock(),
    }));
  }

  server.get(
    "/health/ready",
    { schema: { summary: "Can it serve?", tags, response: { 200: readiness, 503: readiness } } },
    async (_request, reply) => {
      const { redis: client } = server;
      const [database, redis] = await Promise.all([
        probe(sharedPing),
        client && probe(() => client.ping()),
      ]);
      const ready = database.status === "up";
      return reply
        .status(ready ? 200 : 503)
        .send({ status: ready ? "ok" : "degraded", checks: { database, redis }, ts: clock() });
    },
  );

  const build = z.object({ version: z.string(), commit: z.string(), network: z.string() });
  server.get(
    "/health/version",
    { schema: { summary: "What is running?", tags, response: { 200: build } } },
    () => ({ version, commit: settings.BUILD_COMMIT, network: settings.STELLAR_NETWORK }),
  );
}

/** Anyone may call this route, so a driver's error, which names hosts and users, is not passed on. */
export async function probe(ask: () => Promise<unknown>): Promise<z.infer<typeof check>> {
  const started = performance.now();
  const error = await Promise.race([
    ask().then(
      () => undefined,
      () => "It cannot be reached.",
    ),
    sleep(CHECK_DEADLINE, "It does not answer.", { ref: false }),
  ]);
  const latencyMs = Math.round(performance.now() - started);
  return { status: error === undefined ? "up" : "down", latencyMs, error };
}
