import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { DAY, HOUR, later } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Outcome } from "../channel.ts";
import type { NewEvent } from "../events.ts";
import { requestedWait } from "../journal/next-step.ts";
import type { ChannelName } from "../schema.ts";
import type { Endpoint } from "./endpoints.ts";

/** What an endpoint's owner is told. The payload is an `EndpointNotice`. */
export const ENDPOINT_FAILED = "endpoint.failed";
export const ENDPOINT_PAUSED = "endpoint.paused";

export interface EndpointNotice {
  endpointId: string;
  channel: ChannelName;
  statusCode: number | null;
}

const BETWEEN_FAILURE_NOTICES = HOUR;
const FAILING_BEFORE_PAUSE = 5 * DAY;

export async function lockEndpoints(tx: Db, ids: number[]): Promise<Map<number, Endpoint>> {
  const endpoints = await tx
    .selectFrom("endpoints")
    .selectAll()
    .where("id", "=", sql<number>`any(${ids}::integer[])`)
    .orderBy("id")
    .forUpdate()
    .execute();
  return new Map(endpoints.map((endpoint) => [endpoint.id, endpoint]));
}

/** Updates `endpoint` in place, and answers what its owner should hear of it. */
export function judgeAttempt(
  endpoint: Endpoint,
  { verdict, statusCode }: Outcome,
  now: Date,
): NewEvent[] {
  if (verdict.kind === "delivered") {
    endpoint.failingSince = null;
    return [];
  }

  const types: string[] = [];
  endpoint.failingSince ??= now;
  if (verdict.kind === "slow-down") endpoint.notBefore = later(now, requestedWait(verdict));
  // Mail and SMS fail through a provider that all share, and nobody could resume them.
  const hopeless =
    endpoint.channel === "webhook" && later(endpoint.failingSince, FAILING_BEFORE_PAUSE) <= now;
  if ((verdict.kind === "gone" || hopeless) && endpoint.pausedBy === null) {
    endpoint.pausedBy = verdict.kind === "gone" ? "gone" : "failing";
    types.push(ENDPOINT_PAUSED);
  }
  const { failureNoticedAt } = endpoint;
  if (failureNoticedAt === null || later(failureNoticedAt, BETWEEN_FAILURE_NOTICES) <= now) {
    endpoint.failureNoticedAt = now;
    types.push(ENDPOINT_FAILED);
  }
  const notice: EndpointNotice = {
    endpointId: endpoint.publicId,
    channel: endpoint.channel,
    statusCode,
  };
  return types.map((type) => ({
    id: randomUUID(),
    type,
    recipient: endpoint.recipient,
    payload: JSON.stringify(notice),
  }));
}

export async function saveHealth(tx: Db, endpoints: Endpoint[]): Promise<void> {
  const health = lookupSet("health", endpoints, {
    id: ["integer", (endpoint) => endpoint.id],
    paused_by: ["text", (endpoint) => endpoint.pausedBy],
    not_before: ["timestamptz", (endpoint) => endpoint.notBefore],
    failing_since: ["timestamptz", (endpoint) => endpoint.failingSince],
    failure_noticed_at: ["timestamptz", (endpoint) => endpoint.failureNoticedAt],
  });
  await sql`
    update endpoints set paused_by = health.paused_by, not_before = health.not_before,
      failing_since = health.failing_since, failure_noticed_at = health.failure_noticed_at
    from ${health} where endpoints.id = health.id`.execute(tx);
}
