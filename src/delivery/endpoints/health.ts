import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { DAY, HOUR, later, MINUTE } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Outcome } from "../channel.ts";
import type { NewEvent } from "../events.ts";
import { requestedWait, type Step } from "../journal/next-step.ts";
import type { ChannelName } from "../schema.ts";
import type { Endpoint } from "./endpoints.ts";

// What an endpoint's owner is told. The payload of each is an `EndpointNotice`.

/** An attempt failed, on any channel. It is too frequent for mail. */
export const ENDPOINT_FAILED = "endpoint.failed";
/** A webhook has only failed for a while, and its events still have retries left. */
export const ENDPOINT_FAILING = "endpoint.failing";
/** An event will not reach a webhook unless its owner resends it. */
export const ENDPOINT_GAVE_UP = "endpoint.gave_up";
export const ENDPOINT_PAUSED = "endpoint.paused";

/** Those that go to the owner's inbox or phone. */
export const ENDPOINT_ALERTS: readonly string[] = [
  ENDPOINT_PAUSED,
  ENDPOINT_FAILING,
  ENDPOINT_GAVE_UP,
];

export interface EndpointNotice {
  endpointId: string;
  channel: ChannelName;
  statusCode: number | null;
  /** What tells the webhook from its owner's others. Events are not encrypted, so it has no URL. */
  webhook?: { product: string; createdAt: string; pausedBy: Endpoint["pausedBy"] };
}

const BETWEEN_FAILURE_NOTICES = HOUR;
/** Longer than a restart or a deployment, and most of a day before the retries run out. */
const FAILING_BEFORE_ALERT = 15 * MINUTE;
const BETWEEN_FAILING_ALERTS = 6 * HOUR;
const BETWEEN_GAVE_UP_ALERTS = { active: DAY, paused: 30 * DAY };
const FAILING_BEFORE_PAUSE = 5 * DAY;
/** Failures that are further apart say nothing of the time between them. */
const FAILURE_AGES_OUT = 2 * DAY;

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

/** Updates `endpoint` in place by a delivery's result, and returns what its owner should hear. */
export function judgeResult(
  endpoint: Endpoint,
  { attempt, step }: { attempt?: Outcome; step: Step },
  now: Date,
): NewEvent[] {
  if (step.state === "delivered") {
    endpoint.failingSince = null;
    return [];
  }
  const types = attempt ? noteFailure(endpoint, attempt, now) : [];
  const alert = endpoint.channel === "webhook" && alertFor(endpoint, step, now);
  if (alert) types.push(alert);

  const { publicId, channel, recipient, product, createdAt, pausedBy } = endpoint;
  return types.map((type) => {
    const notice: EndpointNotice = {
      endpointId: publicId,
      channel,
      statusCode: attempt?.statusCode ?? null,
      webhook:
        type === ENDPOINT_FAILED
          ? undefined
          : { product, createdAt: createdAt.toISOString(), pausedBy },
    };
    return { id: randomUUID(), type, recipient, payload: JSON.stringify(notice) };
  });
}

function noteFailure(endpoint: Endpoint, { verdict }: Outcome, now: Date): string[] {
  const types: string[] = [];
  // The last notice is never more than an hour older than the last failure, so it stands for it.
  if (!endpoint.failingSince || hasPassed(FAILURE_AGES_OUT, endpoint.failureNoticedAt, now)) {
    endpoint.failingSince = now;
  }
  if (verdict.kind === "slow-down") endpoint.notBefore = later(now, requestedWait(verdict));
  // Mail and SMS fail through a provider that all share, and nobody could resume them.
  const hopeless =
    endpoint.channel === "webhook" && hasPassed(FAILING_BEFORE_PAUSE, endpoint.failingSince, now);
  if ((verdict.kind === "gone" || hopeless) && endpoint.pausedBy === null) {
    endpoint.pausedBy = verdict.kind === "gone" ? "gone" : "failing";
    types.push(ENDPOINT_PAUSED);
  }
  if (hasPassed(BETWEEN_FAILURE_NOTICES, endpoint.failureNoticedAt, now)) {
    endpoint.failureNoticedAt = now;
    types.push(ENDPOINT_FAILED);
  }
  return types;
}

function alertFor(webhook: Endpoint, step: Step, now: Date): string | undefined {
  const { pausedBy, failingSince, failingAlertedAt, gaveUpAlertedAt } = webhook;
  // A skipped event is one that its owner has said they do not want.
  if (step.state === "failed" && step.reason !== "skipped") {
    const interval = BETWEEN_GAVE_UP_ALERTS[pausedBy ? "paused" : "active"];
    if (!hasPassed(interval, gaveUpAlertedAt, now)) return undefined;
    webhook.gaveUpAlertedAt = now;
    return ENDPOINT_GAVE_UP;
  }

  if (step.reason !== "retry" || pausedBy || !failingSince) return undefined;
  const isNews = failingAlertedAt === null || failingAlertedAt < failingSince;
  const isDue =
    hasPassed(FAILING_BEFORE_ALERT, failingSince, now) &&
    hasPassed(BETWEEN_FAILING_ALERTS, failingAlertedAt, now);
  if (!isNews || !isDue) return undefined;
  webhook.failingAlertedAt = now;
  return ENDPOINT_FAILING;
}

/** What never happened counts as long ago. */
function hasPassed(ms: number, since: Date | null, now: Date): boolean {
  return since === null || later(since, ms) <= now;
}

export async function clearFailure(db: Db, id: number): Promise<void> {
  await db.updateTable("endpoints").set({ failingSince: null }).where("id", "=", id).execute();
}

export async function saveHealth(tx: Db, endpoints: Endpoint[]): Promise<void> {
  const health = lookupSet("health", endpoints, {
    id: ["integer", (endpoint) => endpoint.id],
    paused_by: ["text", (endpoint) => endpoint.pausedBy],
    not_before: ["timestamptz", (endpoint) => endpoint.notBefore],
    failing_since: ["timestamptz", (endpoint) => endpoint.failingSince],
    failure_noticed_at: ["timestamptz", (endpoint) => endpoint.failureNoticedAt],
    failing_alerted_at: ["timestamptz", (endpoint) => endpoint.failingAlertedAt],
    gave_up_alerted_at: ["timestamptz", (endpoint) => endpoint.gaveUpAlertedAt],
  });
  await sql`
    update endpoints set paused_by = health.paused_by, not_before = health.not_before,
      failing_since = health.failing_since, failure_noticed_at = health.failure_noticed_at,
      failing_alerted_at = health.failing_alerted_at, gave_up_alerted_at = health.gave_up_alerted_at
    from ${health} where endpoints.id = health.id`.execute(tx);
}
