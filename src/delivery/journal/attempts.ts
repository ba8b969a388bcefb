import { sql, type Selectable, type SelectQueryBuilder } from "kysely";
import type { Db, Tables } from "../../platform/database/database.ts";
import type { Attempt } from "../sender.ts";
import type { DeliveryState } from "../schema.ts";

export type LoggedAttempt = Selectable<Tables["attempts"]>;

/** An attempt, and where its delivery stands now. Null for a ping, and for what has been pruned. */
export interface TracedAttempt extends LoggedAttempt {
  eventId: string | null;
  eventType: string | null;
  payload: string | null;
  state: DeliveryState | null;
  reason: Tables["deliveries"]["reason"];
  dueAt: Date | null;
}

interface AttemptPage {
  success?: boolean;
  /** Only attempts with a lower id. */
  before?: number;
  limit: number;
  offset?: number;
}

/** Newest first. */
export function listAttempts(
  db: Db,
  endpointId: number,
  { success, before, limit, offset = 0 }: AttemptPage,
): Promise<TracedAttempt[]> {
  let page = attemptsOf(db, endpointId);
  if (success !== undefined) page = page.where("success", "=", success);
  if (before !== undefined) page = page.where("id", "<", before);
  return trace(db, page.orderBy("id", "desc").limit(limit).offset(offset));
}

export async function findAttempt(
  db: Db,
  endpointId: number,
  id: number,
): Promise<TracedAttempt | undefined> {
  return (await trace(db, attemptsOf(db, endpointId).where("id", "=", id)))[0];
}

/** A ping has no event and no delivery, and is never retried. */
export function logPing(db: Db, endpointId: number, attempt: Attempt): Promise<LoggedAttempt> {
  const { verdict, ...logged } = attempt;
  return db
    .insertInto("attempts")
    .values({ ...logged, endpointId, number: 1, success: verdict.kind === "delivered" })
    .returningAll()
    .executeTakeFirstOrThrow();
}

type AttemptQuery = SelectQueryBuilder<Tables, "attempts", LoggedAttempt>;

function attemptsOf(db: Db, endpointId: number): AttemptQuery {
  return db.selectFrom("attempts").selectAll().where("endpointId", "=", endpointId);
}

async function trace(db: Db, attempts: AttemptQuery): Promise<TracedAttempt[]> {
  const { rows } = await sql<TracedAttempt>`
    select attempt.*, events.id as event_id, events.type as event_type, payload, state, reason, due_at
    from ${attempts} attempt
    left join events on events.seq = attempt.event_seq
    left join deliveries using (event_seq, endpoint_id)
    order by attempt.id desc`.execute(db);
  return rows;
}
