import type { Selectable } from "kysely";
import type { Db, Tables } from "../../platform/database/database.ts";
import type { Attempt } from "../courier.ts";

export type LoggedAttempt = Selectable<Tables["attempts"]>;

/** Newest first. */
export function listAttempts(
  db: Db,
  endpointId: number,
  { success, limit, offset }: { success?: boolean; limit: number; offset: number },
): Promise<LoggedAttempt[]> {
  let query = db.selectFrom("attempts").selectAll().where("endpointId", "=", endpointId);
  if (success !== undefined) query = query.where("success", "=", success);
  return query.orderBy("id", "desc").limit(limit).offset(offset).execute();
}

/** A ping has no event and no delivery, and is never retried. */
export function logPing(db: Db, endpointId: number, attempt: Attempt): Promise<LoggedAttempt> {
  const { verdict, ...answer } = attempt;
  return db
    .insertInto("attempts")
    .values({ ...answer, endpointId, number: 1, success: verdict.kind === "delivered" })
    .returningAll()
    .executeTakeFirstOrThrow();
}
