import { billingMigration } from "../billing/schema.ts";
import { billingEventsMigration } from "../billing/events/schema.ts";
import { chainMigration } from "../chain/schema.ts";
import { apiKeysMigration } from "../accounts/api-keys/schema.ts";
import { accountsMigration } from "../accounts/schema.ts";
import { preferencesMigration } from "../delivery/preferences/schema.ts";
import { deliveryCountsMigration, requeuesMigration } from "../delivery/admin/schema.ts";
import { deliveryMigration } from "../delivery/schema.ts";
import { invoicesMigration } from "../invoices/schema.ts";
import { installationMigration } from "../platform/database/installation.ts";
import type { Migration } from "../platform/database/migrate.ts";
import { booksMigration } from "../tips/books/schema.ts";
import { creatorsMigration } from "../tips/creators/schema.ts";
import { importMigration } from "../tips/import/schema.ts";
import { notificationsMigration } from "../tips/notifications/schema.ts";

/** In the order in which they apply. A released migration never changes; add a new one. */
export const migrations: Migration[] = [
  installationMigration,
  accountsMigration,
  deliveryMigration,
  preferencesMigration,
  chainMigration,
  creatorsMigration,
  booksMigration,
  requeuesMigration,
  notificationsMigration,
  invoicesMigration,
  deliveryCountsMigration,
  apiKeysMigration,
  billingEventsMigration,
  billingMigration,
  importMigration,
];
