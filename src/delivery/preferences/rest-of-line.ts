import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import { storedAmount } from "../digests/digest.ts";
import type { Claim } from "../journal/claim.ts";
import type { Result } from "../journal/settle.ts";
import type { ChannelName } from "../schema.ts";
import type { Hold } from "./holds.ts";

const BATCH = 1000;

/**
 * A person's messages are claimed one at a time. When one is held back, those of its type that
 * stand behind it would be too, so they get its step at once. They need no lease: a claim in the
 * meantime raises the version, and the result is then dropped.
 */
export async function restOfLines(
  db: Db,
  channel: ChannelName,
  held: Map<Claim, Hold>,
): Promise<Result[]> {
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
      order by backlog, event_seq limit (select ${BATCH}::integer)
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
