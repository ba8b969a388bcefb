import { sql } from "kysely";
import { atomically, notify, type Db } from "../../platform/database/database.ts";
import { DIGEST } from "../digests/digest.ts";
import { lockRecipient, type Recipient } from "../endpoints/endpoints.ts";
import { ENDPOINT_ALERTS, ENDPOINT_PAUSED } from "../endpoints/health.ts";
import { DELIVERIES_READY } from "../events.ts";
import { CHANNEL_NAMES } from "../schema.ts";
import type { Frequency, QuietHours } from "./times.ts";

/** Takes the place of `channels` for one type of event. The first one for a type counts. */
export interface Override {
  trigger: string;
  enabled: boolean;
  channels: string[];
}

export interface Preferences {
  channels: string[];
  overrides: Override[];
  /** With `quietHours`, it applies to email and SMS. Webhooks always go at once. */
  frequency: Frequency;
  quietHours: QuietHours | null;
}

export type StoredPreferences = Preferences & { updatedAt: Date };

/** How someone is treated who has stored no preferences. */
export const EVERYTHING: Preferences = {
  channels: [...CHANNEL_NAMES],
  overrides: [],
  frequency: "realtime",
  quietHours: null,
};

export function readPreferences(db: Db, who: Recipient): Promise<StoredPreferences | undefined> {
  return db
    .selectFrom("preferences")
    .select(["channels", "overrides", "frequency", "quietHours", "updatedAt"])
    .where("recipient", "=", who.recipient)
    .where("product", "=", who.product)
    .executeTakeFirst();
}

/** `change` gets what is stored, if anything is. What was being held back is then judged afresh. */
export function changePreferences(
  db: Db,
  { product, recipient }: Recipient,
  change: (stored: Preferences | undefined) => Preferences,
  now: Date,
): Promise<StoredPreferences> {
  return atomically(db, async (tx) => {
    const endpoints = await lockRecipient(tx, { product, recipient });
    const preferences = change(await readPreferences(tx, { product, recipient }));
    const row = {
      channels: JSON.stringify(preferences.channels),
      overrides: JSON.stringify(preferences.overrides),
      channelsByType: JSON.stringify(channelsByType(preferences)),
      frequency: preferences.frequency,
      quietHours: preferences.quietHours && JSON.stringify(preferences.quietHours),
      updatedAt: now,
    };
    await tx
      .insertInto("preferences")
      .values({ product, recipient, ...row })
      .onConflict((conflict) => conflict.columns(["recipient", "product"]).doUpdateSet(row))
      .execute();
    await sql`
      update deliveries set state = 'ready', backlog = true, due_at = ${now}, version = version + 1
      where endpoint_id = any(${endpoints.map(({ id }) => id)}::integer[])
        and (state = 'held' or (state = 'waiting' and reason = 'quiet_hours'))`.execute(tx);
    await notify(tx, DELIVERIES_READY);
    return { ...preferences, updatedAt: now };
  });
}

/** Switching a channel off also takes it out of every override. */
export function withChannel(preferences: Preferences, channel: string, on: boolean): Preferences {
  const without = (channels: string[]): string[] => channels.filter((each) => each !== channel);
  if (on) return { ...preferences, channels: [...new Set([...preferences.channels, channel])] };
  return {
    ...preferences,
    channels: without(preferences.channels),
    overrides: preferences.overrides.map((each) => ({ ...each, channels: without(each.channels) })),
  };
}

function channelsByType({ channels, overrides }: Preferences): Record<string, string[]> {
  const byType: Record<string, string[]> = {};
  for (const each of overrides) byType[each.trigger] ??= each.enabled ? each.channels : [];
  // One choice covers every alert about a webhook.
  const alerts = byType[ENDPOINT_PAUSED];
  if (alerts) for (const type of ENDPOINT_ALERTS) byType[type] = alerts;
  // A digest may hold events that only an override let through.
  return { ...byType, [DIGEST]: [...new Set([channels, ...Object.values(byType)].flat())] };
}
