import type { Db } from "../platform/database/database.ts";
import { eventId } from "./chain-event.ts";
import { EventSource, type EventSourceOptions, type Gap } from "./event-source.ts";

/** A place from which the nodes can serve a contract's events. */
export interface Restart {
  /** The ledger that was asked for, or the oldest that a node still has. */
  ledger: number;
  /** Before the first event from that ledger on. */
  cursor: string;
}

export async function findRestart(
  options: Omit<EventSourceOptions, "pageSize">,
  signal: AbortSignal,
): Promise<Restart> {
  const page = await new EventSource({ ...options, pageSize: 1 }).pageAfter(null, signal);
  const [first] = page.events;
  return {
    ledger: page.gap ? page.gap.toLedger + 1 : options.startLedger,
    // As late as can be: the node's oldest ledger moves on, and a cursor behind it makes a gap.
    cursor: first ? eventId(first.ledger, 0, 0, 0) : page.cursor,
  };
}

/** Ledgers that lie ahead again are no gap. If they do go unread, the follower records that anew. */
export async function forgetGapsFrom(tx: Db, stream: string, ledger: number): Promise<void> {
  const gaps = await tx
    .deleteFrom("chainGaps")
    .where("stream", "=", stream)
    .where("toLedger", ">=", ledger)
    .returningAll()
    .execute();
  const remains = gaps
    .filter(({ fromLedger }) => fromLedger < ledger)
    .map((gap) => ({ ...gap, toLedger: ledger - 1 }));
  if (remains.length > 0) await tx.insertInto("chainGaps").values(remains).execute();
}

/** Gives up on the stream's unread ledgers, so that nothing waits for them any longer. */
export function acceptGaps(db: Db, stream: string, now: Date): Promise<Gap[]> {
  return db
    .updateTable("chainGaps")
    .set({ acceptedAt: now })
    .where("stream", "=", stream)
    .where("acceptedAt", "is", null)
    .returning(["fromLedger", "toLedger"])
    .execute();
}
