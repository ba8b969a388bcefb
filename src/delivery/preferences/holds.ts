import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { isDigestible } from "../digests/digest.ts";
import type { Claim, Sendable } from "../journal/claim.ts";
import type { Step } from "../journal/next-step.ts";
import { drawQuotas, windowEnd } from "../quotas.ts";
import type { ChannelName } from "../schema.ts";
import type { StoredPreferences } from "./preferences.ts";
import { endOfQuiet, nextDigestTime } from "./times.ts";

/** How many messages one recipient gets in a window, and what becomes of the rest. */
export interface Cap {
  most: number;
  windowMs: number;
  overflow: "digest" | "wait";
}

/** For a channel that people read: its cap for each product that has one. */
export type Caps = (product: string) => Cap | undefined;

type Timing = Pick<StoredPreferences, "frequency" | "quietHours" | "updatedAt">;

/** The claims that must not reach their reader now, each with what becomes of it instead. */
export async function holdBack(
  { db, channel, caps }: { db: Db; channel: ChannelName; caps: Caps },
  claims: Sendable[],
  now: Date,
): Promise<Map<Claim, Step>> {
  const held = new Map<Claim, Step>();
  if (claims.length === 0) return held;

  const timings = await readTimings(db, claims);
  for (const [index, claim] of claims.entries()) {
    const timing = timings.get(index);
    const step = timing && stepForTiming(claim, timing, now);
    if (step) held.set(claim, { ...step, preferredAt: timing.updatedAt });
  }

  const draws = claims
    .toSorted((a, b) => a.eventSeq - b.eventSeq)
    .flatMap((claim) => {
      const { product, recipient } = claim.destination;
      const cap = caps(product);
      if (!cap || held.has(claim)) return [];
      if (cap.overflow === "digest" && !isDigestible(claim.eventType)) return [];
      const quota = { ...cap, key: `${channel}:${product}:${recipient}` };
      return { claim, quota, ticket: `${claim.eventSeq}:${claim.endpointId}` };
    });
  for (const { claim, quota } of await drawQuotas(db, draws, now)) {
    const dueAt = windowEnd(quota, now);
    held.set(
      claim,
      quota.overflow === "digest"
        ? { state: "held", dueAt }
        : { state: "waiting", reason: "rate_limited", dueAt },
    );
  }
  return held;
}

function stepForTiming(claim: Claim, timing: Timing, now: Date): Step | undefined {
  const digestAt = nextDigestTime(timing.frequency, now);
  if (digestAt && isDigestible(claim.eventType)) return { state: "held", dueAt: digestAt };
  const dueAt = timing.quietHours && endOfQuiet(timing.quietHours, now);
  return dueAt ? { state: "waiting", reason: "quiet_hours", dueAt } : undefined;
}

/** By the claim's place in the list. */
async function readTimings(db: Db, claims: Sendable[]): Promise<Map<number, Timing>> {
  const claimed = lookupSet("claimed", [...claims.entries()], {
    index: ["integer", ([index]) => index],
    product: ["text", ([, { destination }]) => destination.product],
    recipient: ["text", ([, { destination }]) => destination.recipient],
  });
  const { rows } = await sql<Timing & { index: number }>`
    select index, frequency, quiet_hours, updated_at from ${claimed}
    join preferences using (recipient, product)`.execute(db);
  return new Map(rows.map((row) => [row.index, row]));
}
