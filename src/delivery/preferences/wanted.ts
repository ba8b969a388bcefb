import { sql, type RawBuilder } from "kysely";

/**
 * Whether the joined row of `preferences` lets an event of this type go on this channel. Someone
 * with no such row wants everything.
 */
export function isWanted(type: string, channel: string): RawBuilder<boolean> {
  return sql.raw(`coalesce(channels_by_type -> ${type}, channels) ? ${channel} is not false`);
}
