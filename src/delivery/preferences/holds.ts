import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { amountIn, DIGEST, isDigestible } from "../digests/digest.ts";
import type { Claim, Sendable } from "../journal/claim.ts";
import type { Step } from "../journal/next-step.ts";
import { drawQuotas, windowEnd, type Draw } from "../quotas.ts";
import type { ChannelName } from "../schema.ts";
import type { StoredPreferences } from "./preferences.ts";
import { endOfQuiet, nextDigestTime } from "./times.ts";

/** How many messages one recipient gets one by one in a window. The rest form a digest. */
export interface Cap {
  most: number;
  windowMs: number;
  dustBelow?: bigint;
}

/** With `dustBelow`, it is the step only for amounts that are less. */
export type Hold = Step & Pick<Cap, "dustBelow">;

/** For a channel that people read: its cap for each product that has one. */
export type Caps = (product: string) => Cap | undefined;

/** Dust costs its sender next to nothing, so it may take only this part of a cap. */
const DUST_SHARE = 1 / 5;

type Timing = Pick<StoredPreferences, "frequency" | "quietHours" | "updatedAt">;

/** The claims that must not reach their reader now, each with what becomes of it instead. */
export async function holdBack(
  { db, channel, caps }: { db: Db; channel: ChannelName; caps: Caps },
  claims: Sendable[],
  now: Date,
): Promise<Map<Claim, Hold>> {
  const held = new Map<Claim, Hold>();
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
      const cap = caps(claim.destination.product);
      return cap && claim.eventType !== DIGEST ? drawUnder(cap, channel, claim) : [];
    });
  const dust = draws.filter(({ claim }) => !held.has(claim)).flatMap(dustDraw);
  for (const { claim, quota } of await drawQuotas(db, dust, now)) {
    held.set(claim, { state: "held", dueAt: windowEnd(quota, now), dustBelow: quota.dustBelow });
  }
  const rest = draws.filter(({ claim }) => !held.has(claim));
  for (const { claim, quota } of await drawQuotas(db, rest, now)) {
    const dueAt = windowEnd(quota, now);
    held.set(
      claim,
      isDigestible(claim.eventType)
        ? { state: "held", dueAt }
        : { state: "waiting", reason: "rate_limited", dueAt },
    );
  }
  return held;
}

interface CapDraw extends Draw {
  claim: Claim;
  quota: Cap & { key: string };
}

/** What cannot join a digest is counted apart, so that no flood of other news holds it up. */
function drawUnder(cap: Cap, channel: ChannelName, claim: Sendable): CapDraw {
  const key = `${channel}:${claim.destination.product}:${claim.destination.recipient}`;
  const quota = isDigestible(claim.eventType)
    ? { ...cap, key }
    : { ...cap, key: `${key}:urgent`, most: Math.max(cap.most, 1) };
  return { claim, quota, ticket: `${claim.eventSeq}:${claim.endpointId}` };
}

/** The draw that dust must win first, if the claim is dust. It never gets a cap's only place. */
function dustDraw(draw: CapDraw): CapDraw[] {
  const { key, most, dustBelow = 0n } = draw.quota;
  const amount = amountIn(draw.claim.payload);
  if (amount === undefined || amount >= dustBelow) return [];
  const share = Math.min(Math.ceil(most * DUST_SHARE), most - 1);
  return [{ ...draw, quota: { ...draw.quota, key: `${key}:dust`, most: share } }];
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
