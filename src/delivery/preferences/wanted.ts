import { sql, type RawBuilder } from "kysely";

/**
 * Whether the joined row of `preferences` lets an event of this type go on this channel. Someone
 * with no such row wants everything.
 */
export function isWanted(type: string, channel: string): RawBuilder<boolean> {
  return sql.raw(`coalesce(channels_by_type -> ${type}, channels) ? ${channel} is not false`);
}

/** Those columns of `preferences`. Both are null for someone who has no row. */
export interface ChannelChoices {
  channels: string[] | null;
  channelsByType: Record<string, string[]> | null;
}

/** The same rule as `isWanted`, for a row that has been read. */
export function wants(choices: ChannelChoices, type: string, channel: string): boolean {
  return (choices.channelsByType?.[type] ?? choices.channels)?.includes(channel) ?? true;
}
