import { sql } from "kysely";
import type { ChargeStatus, MandateStatus } from "../../client/billing-events.ts";
import { USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { positionIn, type PageQuery } from "../../platform/http/paging.ts";
import type { ChargeRecord, MandateRecord } from "./mandate.ts";
import { INTERVAL_SECONDS } from "./order.ts";

export function mandateNotFound(): ApiError {
  return new ApiError(404, "MANDATE_NOT_FOUND", "There is no mandate with this id.");
}

/** Without `merchant`, anyone's. */
export function findMandate(db: Db, id: string, merchant?: string): Promise<MandateRecord> {
  let query = db.selectFrom("mandates").selectAll().where("id", "=", id);
  if (merchant !== undefined) query = query.where("merchant", "=", merchant);
  return query.executeTakeFirstOrThrow(mandateNotFound);
}

/** Like `listCharges`, it returns the row past the page too. */
export function listMandates(
  db: Db,
  merchant: string,
  { status, ...page }: PageQuery & { status?: MandateStatus },
): Promise<(MandateRecord & { seq: number })[]> {
  const before = positionIn(page);
  let query = db.selectFrom("mandates").selectAll().where("merchant", "=", merchant);
  if (status) query = query.where("status", "=", status);
  if (before !== undefined) query = query.where("seq", "<", before);
  return query
    .orderBy("seq", "desc")
    .limit(page.limit + 1)
    .execute();
}

export function listCharges(
  db: Db,
  merchant: string,
  { status, mandateId, ...page }: PageQuery & { status?: ChargeStatus; mandateId?: string },
): Promise<(ChargeRecord & { seq: number })[]> {
  const before = positionIn(page);
  let query = db.selectFrom("charges").selectAll().where("merchant", "=", merchant);
  if (status) query = query.where("status", "=", status);
  if (mandateId !== undefined) query = query.where("mandateId", "=", mandateId);
  if (before !== undefined) query = query.where("seq", "<", before);
  return query
    .orderBy("seq", "desc")
    .limit(page.limit + 1)
    .execute();
}

export function recurringIncome(
  db: Db,
  merchant: string,
): Promise<{ activeMembers: number; activeMandates: number; monthlyAmountRaw: bigint }> {
  const [day, month] = [sql.lit(INTERVAL_SECONDS.day), sql.lit(INTERVAL_SECONDS.month)];
  // A period in ledgers is never quite the days that were meant. Within 2% it counts as those days.
  const wholeDays = sql`round(period_seconds::numeric / ${day}) * ${day}`;
  const period = sql`case when abs(${wholeDays} - period_seconds) <= 0.02 * period_seconds
    then ${wholeDays} else period_seconds end`;
  return db
    .selectFrom("mandates")
    .select([
      sql<number>`count(distinct payer)`.as("activeMembers"),
      sql<number>`count(*)`.as("activeMandates"),
      sql<bigint>`coalesce(sum(div(amount * ${month}, ${period})), 0)`.as("monthlyAmountRaw"),
    ])
    .where("merchant", "=", merchant)
    .where("asset", "=", USDC)
    .where("status", "=", "active")
    .executeTakeFirstOrThrow();
}
