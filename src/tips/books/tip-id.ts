import { sql, type RawBuilder } from "kysely";

/** Holds for the row of `tips` that callers know by `id`. Each half has an index. */
export function hasId(id: RawBuilder<unknown> | string): RawBuilder<boolean> {
  return sql`(tips.public_id = ${id} or (tips.event_id = ${id} and tips.public_id is null))`;
}

/** The only other public ids are those of `matchPastTips`, which begin with the event id. */
export const isImported = sql`
  (tips.public_id is not null and not starts_with(tips.public_id, tips.event_id))`;
