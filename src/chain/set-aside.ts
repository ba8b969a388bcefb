// Events that a consumer has passed without handling them. One that does not decode has no keys and
// waits for another release. One that has keys holds back the later events that share a key with it.
import { sql } from "kysely";
import pLimit from "p-limit";
import type { Db } from "../platform/database/database.ts";
import { rowSet } from "../platform/database/row-set.ts";
import { messageOf } from "../platform/operator-error.ts";
import type { LogEntry } from "./chain-log.ts";
import { RpcError, Unavailable } from "./rpc-errors.ts";
import { asText } from "./sc-fields.ts";

/** For each consumer, and each of the two kinds. */
export const MOST_SET_ASIDE = 10_000;

const READS_AT_ONCE = 8;

/** Thrown by a consumer's `prepare`, to have the events of these keys set aside. */
export class CannotHandle extends Error {
  readonly keys: string[];

  constructor(keys: string[], cause: unknown) {
    super(messageOf(cause), { cause });
    this.keys = keys;
  }

  /** No node was there to answer, so other keys would probably fare no better. */
  get isOutage(): boolean {
    const { cause } = this;
    return cause instanceof RpcError && cause.reasons.every((each) => each instanceof Unavailable);
  }
}

/** A chain read that only the events of `key` need, so that only they wait if it fails. */
export function readFor<Result>(key: string, read: () => Promise<Result>): Promise<Result> {
  return read().catch((error: unknown) => {
    throw new CannotHandle([key], error);
  });
}

/**
 * Makes a chain read for each item, several at once. Those that fail are named in one `CannotHandle`,
 * so that only the events of their keys wait.
 */
export async function readEach<Item>(
  items: Item[],
  keysOf: (item: Item) => string[],
  read: (item: Item) => Promise<void>,
): Promise<void> {
  const failures: CannotHandle[] = [];
  let outage: CannotHandle | undefined;
  await pLimit(READS_AT_ONCE).map(items, async (item) => {
    // The rest would only add to the load of a node that is refusing.
    if (outage) return;
    await read(item).catch((error: unknown) => {
      const failure = new CannotHandle(keysOf(item), error);
      if (failure.isOutage) outage = failure;
      else failures.push(failure);
    });
  });
  const [first] = failures;
  if (first)
    throw new CannotHandle(
      failures.flatMap(({ keys }) => keys),
      first.cause,
    );
  if (outage) throw outage;
}

export interface SetAside {
  entry: LogEntry;
  keys?: string[];
  reason: string;
}

interface Owner {
  stream: string;
  consumer: string;
}

/**
 * Past the limit, events that do not decode are left out, and their number is returned. Those with
 * keys are never left out: the page fails instead, and stays in the log.
 */
export async function setAside(tx: Db, owner: Owner, events: SetAside[]): Promise<number> {
  if (events.length === 0) return 0;
  const ids = events.map(({ entry }) => entry.id);
  const others = await rowsOf(tx, owner)
    .select(({ fn }) => [fn.countAll<number>().as("all"), fn.count<number>("keys").as("waiting")])
    .where(sql<boolean>`id not in (select unnest(${ids}::text[]))`)
    .executeTakeFirstOrThrow();
  const waiting = events.filter(({ keys }) => keys);
  if (waiting.length > 0 && others.waiting + waiting.length > MOST_SET_ASIDE) {
    throw new Error(
      `No more than ${MOST_SET_ASIDE} events can be set aside, so the rest wait too.`,
    );
  }
  const room = Math.max(0, MOST_SET_ASIDE - (others.all - others.waiting));
  const kept = [...waiting, ...events.filter(({ keys }) => !keys).slice(0, room)];
  const rows = rowSet("found", kept, {
    id: ["text", ({ entry }) => entry.id],
    ledger: ["integer", ({ entry }) => entry.ledger],
    event: ["text", ({ entry }) => JSON.stringify(entry)],
    keys: ["text", ({ keys }) => (keys ? JSON.stringify(keys) : null)],
    reason: ["text", ({ reason }) => asText(reason, "reason")],
  });
  await sql`
    insert into set_aside_events as old (stream, consumer, id, ledger, event, keys, reason)
    select ${owner.stream}, ${owner.consumer}, id, ledger, event, keys::jsonb, reason from ${rows}
    on conflict (stream, consumer, id) do update
    set ledger = excluded.ledger, keys = excluded.keys, reason = excluded.reason
    where (old.keys, old.reason) is distinct from (excluded.keys, excluded.reason)`.execute(tx);
  return events.length - kept.length;
}

export async function forgetSetAside(tx: Db, owner: Owner, ids: string[]): Promise<void> {
  await tx
    .deleteFrom("setAsideEvents")
    .where((row) => row.and(owner))
    .where(sql<boolean>`id = any(${ids}::text[])`)
    .execute();
}

/** In chain order. */
export async function setAsideAfter(
  db: Db,
  owner: Owner,
  { id, limit, undecodedToo }: { id: string; limit: number; undecodedToo: boolean },
): Promise<LogEntry[]> {
  const rows = await rowsOf(db, owner)
    .select("event")
    .where("id", ">", id)
    .$if(!undecodedToo, (query) => query.where("keys", "is not", null))
    .orderBy("id")
    .limit(limit)
    .execute();
  return rows.map(({ event }) => JSON.parse(event) as LogEntry);
}

/** The keys that hold events back, each with the reason. */
export async function heldKeys(db: Db, owner: Owner): Promise<Map<string, string>> {
  const rows = await rowsOf(db, owner)
    .select([sql<string>`jsonb_array_elements_text(keys)`.as("key"), "reason"])
    .distinct()
    .execute();
  return new Map(rows.map(({ key, reason }) => [key, reason]));
}

function rowsOf(db: Db, owner: Owner) {
  return db.selectFrom("setAsideEvents").where((row) => row.and(owner));
}
