import { sql, type Selectable } from "kysely";
import type { SignedTransaction } from "../../chain/transactions/submission.ts";
import { DAY, later } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { BillingContext } from "../context.ts";
import type { Schedule } from "../schedules/schedule.ts";
import type { CollectorTransaction } from "../schema.ts";
import { isUnchanged } from "./conclude.ts";

export type OpenTransaction = Selectable<CollectorTransaction>;

/** The one that was signed, by any process, and whose end is not known yet. */
export function openTransaction(db: Db): Promise<OpenTransaction | undefined> {
  return db
    .selectFrom("collectorTransactions")
    .selectAll()
    .where(sql<boolean>`not settled`)
    .executeTakeFirst();
}

/** Nothing is sent that was not stored first. It stores nothing if another process came first. */
export function recordTransaction(
  { db, clock }: BillingContext,
  schedule: Schedule,
  { maxFee: fee, ...transaction }: SignedTransaction,
): Promise<void> {
  const { id: scheduleId, eventId: scheduleEventId, jarOwner } = schedule;
  return db.transaction().execute(async (tx) => {
    if (!(await isUnchanged(tx, schedule))) return;
    await tx
      .insertInto("collectorTransactions")
      .values({ ...transaction, fee, scheduleId, scheduleEventId, jarOwner, signedAt: clock() })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  });
}

/** Keeps a day of them, for the fee budget. */
export async function settleTransaction(
  db: Db,
  { hash, signedAt }: OpenTransaction,
  fee: bigint,
): Promise<void> {
  await sql`
    with forgotten as (
      delete from collector_transactions where signed_at < ${later(signedAt, -DAY)}
    )
    update collector_transactions set settled = true, fee = ${fee} where hash = ${hash}`.execute(
    db,
  );
}

/** In stroops. */
export async function feesOfLastDay(db: Db, now: Date): Promise<bigint> {
  const { fees } = await db
    .selectFrom("collectorTransactions")
    .select(sql<bigint>`coalesce(sum(fee), 0)`.as("fees"))
    .where("signedAt", ">", later(now, -DAY))
    .executeTakeFirstOrThrow();
  return fees;
}
