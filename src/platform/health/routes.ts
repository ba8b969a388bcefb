import { z } from "zod";
import { type Clock, later, SECOND } from "../clock.ts";
import type { Server } from "../http/server.ts";
import { LEVELS } from "./check.ts";
import type { HealthMonitor } from "./monitor.ts";

const level = z.enum(LEVELS);

const levels = z.object({
  status: level.describe("The worst of the checks."),
  checks: z.record(z.string(), level),
});

const report = z.object({
  status: level,
  checks: z.array(
    z.object({
      name: z.string(),
      title: z.string(),
      level,
      findings: z.array(z.object({ level, text: z.string(), fix: z.string().optional() })),
    }),
  ),
});

/** Anyone may call a health route at any rate, so callers share each reading for a while. */
export function shared<Reading>(
  read: () => Promise<Reading>,
  clock: Clock,
  forMs = SECOND,
): () => Promise<Reading> {
  let last: { reading: Promise<Reading>; expiresAt: Date } | undefined;
  return () => {
    if (!last || clock() >= last.expiresAt)
      last = { reading: read(), expiresAt: later(clock(), forMs) };
    return last.reading;
  };
}

/** Anyone may call it, so it gives levels and no reasons. */
export function statusRoute(server: Server, monitor: HealthMonitor, clock: Clock): void {
  const judge = shared(() => monitor.report(), clock);
  const schema = {
    summary: "Does everything work? 503 while any check finds a fault",
    tags: ["Health"],
    response: { 200: levels, 503: levels },
  };
  server.get("/health/status", { schema }, async (_request, reply) => {
    const { status, checks } = await judge();
    return reply.status(status === "fault" ? 503 : 200).send({
      status,
      checks: Object.fromEntries(checks.map(({ name, level }) => [name, level])),
    });
  });
}

/** Needs a scope that requires the operator. */
export function checksRoute(server: Server, monitor: HealthMonitor): void {
  const schema = {
    summary: "List the health checks, with what each finds and how to fix it",
    tags: ["Operator"],
    response: { 200: report },
  };
  server.get("/checks", { schema }, () => monitor.report());
}
