import { sql } from "kysely";
import type { ChargeStatus, MandateStatus } from "../../client/billing-events.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { ChargeRecord, MandateRecord } from "./mandate.ts";
import { INTERVAL_SECONDS } from "./order.ts";

interface Paging {
  limit: number;
  /** The id of the last row of the page before. */
  cursor?: string;
}

interface Page<Row> {
  data: Row[];
  nextCursor: string | null;
}

export function mandateNotFound(): ApiError {
  return new ApiError(404, "MANDATE_NOT_FOUND", "There is no mandate with this id.");
}

/** Without `merchant`, anyone's. */
export function findMandate(db: Db, id: string, merchant?: string): Promise<MandateRecord> {
  let query = db.selectFrom("mandates").selectAll().where("id", "=", id);
  if (merchant !== undefined) query = query.where("merchant", "=", merchant);
  return query.executeTakeFirstOrThrow(mandateNotFound);
}

export async function listMandates(
  db: Db,
  merchant: string,
  { status, limit, cursor }: Paging & { status?: MandateStatus },
): Promise<Page<MandateRecord>> {
  let query = db.selectFrom("mandates").selectAll().where("merchant", "=", merchant);
  if (status) query = query.where("status", "=", status);
  if (cursor) query = query.where("seq", "<", await seqOf(db, "mandates", merchant, cursor));
  const newestFirst = query.orderBy("seq", "desc").limit(limit + 1);
  return pageOf(await newestFirst.execute(), limit);
}

export async function listCharges(
  db: Db,
  merchant: string,
  { status, mandateId, limit, cursor }: Paging & { status?: ChargeStatus; mandateId?: string },
): Promise<Page<ChargeRecord>> {
  let query = db.selectFrom("charges").selectAll().where("merchant", "=", merchant);
  if (status) query = query.where("status", "=", status);
  if (mandateId !== undefined) query = query.where("mandateId", "=", mandateId);
  if (cursor) query = query.where("seq", "<", await seqOf(db, "charges", merchant, cursor));
  const newestFirst = query.orderBy("seq", "desc").limit(limit + 1);
  return pageOf(await newestFirst.execute(), limit);
}

export function recurringIncome(
  db: Db,
  merchant: string,
): Promise<{ activeMembers: number; activeMandates: number; monthlyAmountRaw: bigint }> {
  const month = sql.lit(INTERVAL_SECONDS.month);
  return db
    .selectFrom("mandates")
    .select([
      sql<number>`count(distinct payer)`.as("activeMembers"),
      sql<number>`count(*)`.as("activeMandates"),
      sql<bigint>`coalesce(sum(div(amount * ${month}, period_seconds)), 0)`.as("monthlyAmountRaw"),
    ])
    .where("merchant", "=", merchant)
    .where("status", "=", "active")
    .executeTakeFirstOrThrow();
}

/** `rows` holds one more than `limit` if there is a next page. */
export function pageOf<Row extends { id: string | bigint }>(rows: Row[], limit: number): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit), nextCursor: last ? String(last.id) : null };
}

async function seqOf(
  db: Db,
  table: "mandates" | "charges",
  merchant: string,
  id: string,
): Promise<number> {
  const row = await db
    .selectFrom(table)
    .select("seq")
    .where("id", "=", id)
    .where("merchant", "=", merchant)
    .executeTakeFirst();
  if (row) return row.seq;
  throw new ApiError(400, "INVALID_CURSOR", "cursor must be the nextCursor of an earlier page.");
}
