import { randomUUID } from "node:crypto";
import { sql, type Updateable } from "kysely";
import { type Clock, later, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { OperatorError } from "../platform/operator-error.ts";
import type { Gap } from "./event-source.ts";
import { forgetGapsFrom, type Restart } from "./rewind.ts";
import type { StreamTable } from "./schema.ts";

export const LEASE = 15 * SECOND;

/** What the follower leaves in the row for health and metrics, in any process, to read. */
export type Report = Pick<
  Updateable<StreamTable>,
  "cursorLedger" | "cursorClosedAt" | "headLedger" | "polledAt" | "lastError"
>;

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

/** Drops the stream with its cursor, gaps and undecoded events. It must have no follower. */
export async function dropStream(tx: Db, name: string, now: Date): Promise<void> {
  const dropped = await tx
    .deleteFrom("chainStreams")
    .where("name", "=", name)
    .returning(["contractId", "leasedUntil"])
    .executeTakeFirst();
  if (dropped?.leasedUntil && dropped.leasedUntil > now) {
    throw new OperatorError(
      `A server is still following ${dropped.contractId}. Stop every server, then run this again. ` +
        `One that was killed counts as running for ${LEASE / SECOND} seconds.`,
    );
  }
}

/**
 * One follower's handle on the row of its stream. The lease only saves duplicate work: what keeps
 * the books right is that a page commits only from the cursor that it started at.
 */
export class Stream {
  readonly #holder = randomUUID();
  readonly #name: string;
  readonly #contractId: string;
  readonly #clock: Clock;

  constructor({ name, contractId }: { name: string; contractId: string }, clock: Clock) {
    this.#name = name;
    this.#contractId = contractId;
    this.#clock = clock;
  }

  async open(db: Db): Promise<void> {
    await db
      .insertInto("chainStreams")
      .values({ name: this.#name, contractId: this.#contractId, createdAt: this.#clock() })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await checkContract(db, this.#name, this.#contractId);
  }

  /** Takes or renews the lease, and answers the saved cursor. Undefined if another holds it. */
  lease(db: Db, report: Report = {}): Promise<{ cursor: string | null } | undefined> {
    const now = this.#clock();
    return this.#update(db)
      .set({ ...report, leaseHolder: this.#holder, leasedUntil: later(now, LEASE) })
      .where((row) =>
        row.or([
          row("leaseHolder", "=", this.#holder),
          row("leaseHolder", "is", null),
          row("leasedUntil", "<=", now),
        ]),
      )
      .returning("cursor")
      .executeTakeFirst();
  }

  async release(db: Db): Promise<void> {
    await this.#update(db)
      .set({ leaseHolder: null, leasedUntil: null })
      .where("leaseHolder", "=", this.#holder)
      .execute();
  }

  /**
   * Locks the row until commit, or answers false if the cursor is no longer `from`. It does not ask
   * for the lease: two followers whose pages take longer than it would undo each other forever.
   */
  async moveCursor(tx: Db, from: string | null, to: string, report: Report): Promise<boolean> {
    const { numUpdatedRows } = await this.#update(tx)
      .set({ ...report, cursor: to })
      .where(sql<boolean>`cursor is not distinct from ${from}`)
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0n;
  }

  /**
   * Takes the lease from whoever has it, and moves the cursor back, never ahead. The page that the
   * other follower has under way then fails `moveCursor`.
   */
  async rewind(tx: Db, { ledger, cursor }: Restart): Promise<void> {
    await this.#update(tx)
      .set({ leaseHolder: this.#holder, leasedUntil: later(this.#clock(), LEASE) })
      .set({ cursor: sql`least(cursor collate "C", ${cursor})` })
      .set({ cursorLedger: sql`least(cursor_ledger, ${ledger - 1})` })
      .execute();
    await forgetGapsFrom(tx, this.#name, ledger);
  }

  async recordGap(tx: Db, gap: Gap): Promise<void> {
    await tx
      .insertInto("chainGaps")
      .values({ stream: this.#name, ...gap, foundAt: this.#clock() })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  #update(db: Db) {
    return db
      .updateTable("chainStreams")
      .where("name", "=", this.#name)
      .where("contractId", "=", this.#contractId);
  }
}
