// A stream is a source as the database has it: its cursor, lease, gaps and consumers.
import { randomUUID } from "node:crypto";
import { sql, type Updateable } from "kysely";
import { type Clock, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { OperatorError } from "../platform/operator-error.ts";
import type { ChainEvent } from "./chain-event.ts";
import { appendPage, FOLLOWER } from "./chain-log.ts";
import type { Gap } from "./event-pager.ts";
import { isFreeFor, LEASE, leaseFor, NO_LEASE } from "./lease.ts";
import type { StreamTable } from "./schema.ts";

/** What the follower leaves in the row for health and metrics, in any process, to read. */
export type Report = Pick<
  Updateable<StreamTable>,
  "cursorLedger" | "cursorClosedAt" | "headLedger" | "polledAt" | "lastError"
>;

/** A place from which the nodes can serve a contract's events. */
export interface Restart {
  /** The ledger that was asked for, or the oldest that a node still has. */
  ledger: number;
  /** Before the first event from that ledger on. */
  cursor: string;
}

interface StreamId {
  name: string;
  contractId: string;
}

export async function checkContract(db: Db, name: string, contractId: string): Promise<void> {
  const stored = await db
    .selectFrom("chainStreams")
    .select("contractId")
    .where("name", "=", name)
    .executeTakeFirst();
  if (stored && stored.contractId !== contractId) {
    throw new OperatorError(
      `This database follows the contract ${stored.contractId} for ${name}, but the settings name ` +
        `${contractId}. Fix the setting, or switch with \`ledgerbell reindex --new-contract\`.`,
    );
  }
}

/** Drops the stream with its cursors, gaps, logs and set-aside events. It must have no follower. */
export async function dropStream(tx: Db, name: string): Promise<void> {
  const dropped = await tx
    .deleteFrom("chainStreams")
    .where("name", "=", name)
    .returning(["contractId", sql<boolean | null>`leased_until > now()`.as("isLeased")])
    .executeTakeFirst();
  if (dropped?.isLeased) {
    throw new OperatorError(
      `A server is still following ${dropped.contractId}. Stop every server, then run this again. ` +
        `One that was killed counts as running for ${LEASE / SECOND} seconds.`,
    );
  }
}

/** For an import: refuses while a server runs, and sets the cursor if the stream has none. */
export async function startStreamAt(
  { db, clock }: { db: Db; clock: Clock },
  id: StreamId,
  cursor: string | undefined,
): Promise<void> {
  const stream = new Stream(id, clock, randomUUID());
  await stream.open(db, []);
  if (!(await stream.lease(db))) {
    throw new OperatorError(
      "A server is running on this database. Stop every server, then run this again. One that was " +
        "killed counts as running for a few more seconds.",
    );
  }
  await stream.release(db);
  if (cursor) await stream.advance(db, null, { cursor, events: [] }, {});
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

/** One follower's handle on a stream. */
export class Stream {
  readonly #id: StreamId;
  readonly #clock: Clock;
  readonly #holder: string;

  constructor({ name, contractId }: StreamId, clock: Clock, holder: string) {
    this.#id = { name, contractId };
    this.#clock = clock;
    this.#holder = holder;
  }

  /** The consumers are entered together, so that no page is pruned before each has had it. */
  async open(db: Db, consumers: { name: string; after?: string }[]): Promise<void> {
    const { name: stream, contractId } = this.#id;
    await db
      .insertInto("chainStreams")
      .values({ ...this.#id, createdAt: this.#clock() })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await checkContract(db, stream, contractId);
    if (consumers.length === 0) return;
    await db
      .insertInto("chainConsumers")
      .values(consumers.map(({ name, after = FOLLOWER }) => ({ stream, name, reads: after })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** Takes or renews the lease, and returns the saved cursor. Undefined if another holds it. */
  lease(db: Db, report: Report = {}): Promise<{ cursor: string | null } | undefined> {
    return this.#update(db)
      .set({ ...report, ...leaseFor(this.#holder) })
      .where(isFreeFor(this.#holder))
      .returning("cursor")
      .executeTakeFirst();
  }

  async release(db: Db): Promise<void> {
    await this.#update(db).set(NO_LEASE).where("leaseHolder", "=", this.#holder).execute();
  }

  /**
   * Stores a page, or returns false if the cursor is no longer `from`. It does not ask for the
   * lease: two followers whose pages take longer than it would undo each other forever.
   */
  async advance(
    tx: Db,
    from: string | null,
    { cursor, events, gap }: { cursor: string; events: ChainEvent[]; gap?: Gap },
    report: Report,
  ): Promise<boolean> {
    const stream = this.#id.name;
    const row = await this.#update(tx)
      .set({ ...report, cursor, lastPage: sql`last_page + ${events.length > 0 ? 1 : 0}` })
      .where("cursor", "is not distinct from", from)
      .returning("lastPage")
      .executeTakeFirst();
    if (!row) return false;
    if (gap) {
      await tx
        .insertInto("chainGaps")
        .values({ stream, ...gap, foundAt: this.#clock() })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
    if (events.length > 0) {
      await appendPage(tx, { stream, producer: FOLLOWER, page: row.lastPage }, events);
    }
    return true;
  }

  /**
   * Takes the stream's leases from whoever has them, and moves the cursor back, never ahead. The
   * page that the other follower has under way then fails to `advance`.
   */
  async rewind(tx: Db, { ledger, cursor }: Restart): Promise<void> {
    const stream = this.#id.name;
    const lease = leaseFor(this.#holder);
    await tx.updateTable("chainConsumers").set(lease).where("stream", "=", stream).execute();
    await this.#update(tx)
      .set({ ...lease, cursor: sql`least(cursor collate "C", ${cursor})` })
      .set({ cursorLedger: sql`least(cursor_ledger, ${ledger - 1})` })
      .execute();

    // Ledgers that lie ahead again are no gap. If they do go unread, that is recorded anew.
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

  #update(db: Db) {
    return db.updateTable("chainStreams").where((row) => row.and(this.#id));
  }
}
