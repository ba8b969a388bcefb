// Opening a mandate costs its merchant nothing, so those that nobody pays are bounded and deleted.
import { sql } from "kysely";
import { deleteReferences } from "../../payments/references.ts";
import { DAY, HOUR, later, MINUTE } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Job } from "../../platform/loop.ts";
import { figure } from "../../platform/words.ts";
import type { BillingContext } from "../context.ts";
import { coverage } from "../progress.ts";
import { type MandateRecord, weightOf } from "./mandate.ts";

/** Until then, a late payment is still recognised, and announced as unexpected. */
const KEPT_FOR = 30 * DAY;
const BATCH = 500;
const BETWEEN_BATCHES = 50;

/** Cancelled ones count too, since they take as much room. It needs the merchant's lock. */
export async function checkUnpaidLimit(
  tx: Db,
  mandate: MandateRecord,
  most: number,
): Promise<void> {
  const { rows } = await sql<{ weight: number }>`
    select coalesce(sum(weight), 0) as weight from mandates
    where merchant = ${mandate.merchant} and charges_paid = 0
      and created_at > ${later(mandate.createdAt, -DAY)}`.execute(tx);
  if ((rows[0]?.weight ?? 0) + weightOf(mandate) <= most) return;
  throw new ApiError(
    429,
    "TOO_MANY_UNPAID_MANDATES",
    `An account may open ${figure(most)} mandates a day that stay unpaid, and one with long ` +
      "texts counts as several. Try again later, or send less metadata.",
  );
}

/** Deletes old mandates that ended with no charge. Their events have a retention of their own. */
export class MandatePruner implements Job {
  readonly name = "mandate pruner";
  readonly #context: BillingContext;

  constructor(context: BillingContext) {
    this.#context = context;
  }

  async runOnce(): Promise<number> {
    const { db, clock } = this.#context;
    // A late payment to one of them may be among what billing has yet to read.
    if (!(await coverage(db)).readUntil) return MINUTE;
    const prunable = sql`charges_paid = 0 and status in ('expired', 'revoked')
      and created_at < ${later(clock(), -KEPT_FOR)}
      and not exists (select from charges where mandate_id = mandates.id)`;
    const count = await db.transaction().execute(async (tx) => {
      const { rows } = await sql<{ id: string }>`
        select id from mandates where ${prunable}
        order by created_at limit ${BATCH} for update skip locked`.execute(tx);
      // Asked again, since a late payment may have been added before the rows were locked.
      const ids = rows.map(({ id }) => id);
      const { rows: pruned } = await sql<{ reference: string }>`
        delete from mandates where id = any(${ids}::text[]) and ${prunable}
        returning reference`.execute(tx);
      await deleteReferences(
        tx,
        pruned.map(({ reference }) => reference),
      );
      return pruned.length;
    });
    return count === BATCH ? BETWEEN_BATCHES : HOUR;
  }
}
