import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { amountIn, DIGEST, isDigestible, storedAmount } from "../digests/digest.ts";
import type { Claim, Sendable } from "../journal/claim.ts";
import type { Result, Step } from "../journal/next-step.ts";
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
type Hold = Step & Pick<Cap, "dustBelow">;

/** For a channel that people read: its cap for each product that has one. */
export type Caps = (product: string) => Cap | undefined;

/** Dust costs its sender next to nothing, so it may take only this part of a cap. */
const DUST_SHARE = 1 / 5;
const MOST_HELD_ALONG = 1000;

type Timing = Pick<StoredPreferences, "frequency" | "quietHours" | "updatedAt">;

/** Returns a result for each claim that must not reach its reader now, and for those behind it. */
export async function holdBack(
  { db, channel, caps }: { db: Db; channel: ChannelName; caps: Caps },
  claims: Sendable[],
  now: Date,
): Promise<Result[]> {
  if (claims.length === 0) return [];
  const held = new Map<Claim, Hold>();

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
  const results = [...held].map(([claim, step]) => ({ claim, step }));
  return [...results, ...(await holdAlong(db, channel, held))];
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

/**
 * A person's messages are claimed one at a time. When one is held back, those of its type that
 * stand behind it would be too, so they get its step at once. They need no lease: a claim in the
 * meantime raises the version, and the result is then dropped.
 */
async function holdAlong(db: Db, channel: ChannelName, held: Map<Claim, Hold>): Promise<Result[]> {
  if (held.size === 0) return [];
  const lines = new Map<string, { claim: Claim; step: Hold }>();
  for (const [claim, step] of held) {
    lines.set(`${claim.endpointId} ${claim.eventType}`, { claim, step });
  }
  const heads = lookupSet("head", [...lines], {
    line: ["text", ([line]) => line],
    endpoint_id: ["integer", ([, { claim }]) => claim.endpointId],
    type: ["text", ([, { claim }]) => claim.eventType],
    dust_below: ["numeric", ([, { step }]) => step.dustBelow?.toString()],
  });
  const { rows } = await sql<{ line: string; eventSeq: number; version: number }>`
    select line, event_seq, version from ${heads} cross join lateral (
      select * from deliveries
      where state = 'ready' and channel = ${channel} and endpoint_id = head.endpoint_id
      order by backlog, event_seq limit (select ${MOST_HELD_ALONG}::integer)
    ) rest
    -- One that has been tried may hold a place under the cap already.
    where leased_until is null and attempts = 0 and reason is distinct from 'provider'
      and (
        select type = head.type and (dust_below is null or ${storedAmount()} < dust_below)
        from events where seq = event_seq
      )`.execute(db);
  return rows.flatMap(({ line, eventSeq, version }) => {
    const head = lines.get(line);
    return head ? { claim: { ...head.claim, eventSeq, version }, step: head.step } : [];
  });
}

/**
 * A change of preferences releases what is held, and misses a hold that is still to be recorded.
 * Such a hold becomes due at once, to be judged afresh. The endpoints must be locked.
 */
export async function withoutStaleHolds(
  tx: Db,
  results: readonly Result[],
  now: Date,
): Promise<readonly Result[]> {
  if (!results.some(({ step }) => step.preferredAt)) return results;
  const holds = lookupSet("hold", [...results.entries()], {
    index: ["integer", ([index]) => index],
    product: ["text", ([, { claim }]) => claim.destination?.product],
    recipient: ["text", ([, { claim }]) => claim.destination?.recipient],
    preferred_at: ["timestamptz", ([, { step }]) => step.preferredAt],
  });
  const { rows } = await sql<{ index: number }>`
    select index from ${holds} join preferences using (recipient, product)
    where updated_at <> preferred_at`.execute(tx);
  const stale = new Set(rows.map(({ index }) => index));
  const step: Step = { state: "waiting", reason: "quiet_hours", dueAt: now };
  return results.map((result, index) => (stale.has(index) ? { ...result, step } : result));
}
