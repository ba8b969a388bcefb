import type { Migration } from "../platform/database/migrate.ts";
import { claimFunction } from "./journal/claim-function.ts";
import { operatorSchema } from "./admin/schema.ts";
import { preferencesSchema } from "./preferences/schema.ts";
import { deliverySchema } from "./schema.ts";

export const deliveryMigrations: Migration[] = [
  {
    release: "0.1.0",
    name: "delivery",
    statements: [deliverySchema, preferencesSchema, operatorSchema].join(";"),
  },
  {
    name: "webhook alerts and repeatable secrets",
    statements: `
      alter table endpoints
        add column failing_alerted_at timestamptz,
        add column gave_up_alerted_at timestamptz,
        add column secret_request text`,
  },
  {
    // Whoever was told of a pause is told of the other two, and by the same channels.
    name: "subscriptions to webhook alerts",
    statements: `
      update endpoints set event_types = event_types || '{endpoint.failing,endpoint.gave_up}'
      where product = 'tips' and 'endpoint.paused' = any(event_types);

      update preferences set channels_by_type = channels_by_type || jsonb_build_object(
        'endpoint.failing', channels_by_type -> 'endpoint.paused',
        'endpoint.gave_up', channels_by_type -> 'endpoint.paused'
      ) where channels_by_type ? 'endpoint.paused'`,
  },
  {
    name: "members of digests",
    statements: `
      create index deliveries_digested on deliveries (digest_seq) where digest_seq is not null`,
  },
  {
    name: "headers, order and batches for endpoints",
    statements: `
      alter table endpoints
        add column wallet text collate "C",
        add column headers text,
        add column ordered boolean not null default false,
        add column batch_size smallint;
      create index endpoints_by_wallet on endpoints (wallet) where wallet is not null`,
  },
  {
    name: "batches of deliveries",
    statements: `
      alter table deliveries add column batch int8range;
      alter table attempts add column batch_size smallint;
      create index endpoints_ordered on endpoints (id) where ordered`,
  },
  { name: "the claim as a function", statements: claimFunction },
];
