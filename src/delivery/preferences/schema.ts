import type { Generated, JSONColumnType } from "kysely";
import type { Override, Preferences } from "./preferences.ts";
import type { QuietHours } from "./times.ts";

declare module "../../platform/database/database.ts" {
  interface Tables {
    preferences: {
      product: string;
      recipient: string;
      channels: JSONColumnType<Preferences["channels"]>;
      overrides: JSONColumnType<Override[]>;
      /** What `overrides` come to, in the form that queries read: channels by event type. */
      channelsByType: JSONColumnType<Record<string, string[]>>;
      frequency: Preferences["frequency"];
      quietHours: JSONColumnType<QuietHours | null, string | null, string | null>;
      /** Digests of the addresses of inboxes that were deleted while unsubscribed. */
      unsubscribedInboxes: Generated<string[]>;
      updatedAt: Date;
    };
    quotas: { key: string; endsAt: Date; tickets: string[] };
  }
}

export const preferencesSchema = `
  create table preferences (
    recipient text collate "C" not null,
    product text collate "C" not null,
    channels jsonb not null,
    overrides jsonb not null,
    channels_by_type jsonb not null,
    frequency text not null,
    quiet_hours jsonb,
    updated_at timestamptz not null,
    primary key (recipient, product)
  );

  create table quotas (
    key text collate "C" primary key,
    ends_at timestamptz not null,
    tickets text[] not null
  );
  create index quotas_by_end on quotas (ends_at)`;
