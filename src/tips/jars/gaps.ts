import { eventId, ledgerOf } from "../../chain/chain-event.ts";
import type { Gap } from "../../chain/event-source.ts";
import type { Db } from "../../platform/database/database.ts";
import { TIPS_STREAM } from "../stream.ts";
import { unknownJar, type Jar } from "./jar.ts";

/** The newest run of unread ledgers, among those that end before `ledger` if it is given. */
export function lastGap(db: Db, ledger?: number): Promise<Gap | undefined> {
  const gaps = db
    .selectFrom("chainGaps")
    .select(["fromLedger", "toLedger"])
    .where("stream", "=", TIPS_STREAM)
    .orderBy("toLedger", "desc")
    .limit(1);
  return (ledger === undefined ? gaps : gaps.where("toLedger", "<", ledger)).executeTakeFirst();
}

/** Forgets what events in the gap may have changed, so that the chain is asked again. */
export function afterGap(jar: Jar, gap: Gap | undefined): Jar {
  const knownAt = Math.max(ledgerOf(jar.eventId), jar.ownerReadAt ?? 0);
  if (!gap || jar.owner === null || knownAt > gap.toLedger) return jar;
  const until = eventId(Math.max(gap.fromLedger, knownAt + 1), 0, 0, 0);
  return {
    ...unknownJar(jar.id),
    eventId: jar.eventId,
    pastOwners: [...jar.pastOwners, { until, owner: jar.owner, endedByGap: true }],
    splitsSince: eventId(gap.toLedger + 1, 0, 0, 0),
  };
}
