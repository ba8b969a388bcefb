import { apiKeysSchema } from "../accounts/api-keys/schema.ts";
import { accountsSchema } from "../accounts/schema.ts";
import { billingEventsSchema } from "../billing/events/schema.ts";
import { billingSchema } from "../billing/schema.ts";
import { chainSchema } from "../chain/schema.ts";
import { operatorSchema } from "../delivery/admin/schema.ts";
import { preferencesSchema } from "../delivery/preferences/schema.ts";
import { deliverySchema } from "../delivery/schema.ts";
import { invoicesSchema } from "../invoices/schema.ts";
import { installationSchema } from "../platform/database/installation.ts";
import type { Migration } from "../platform/database/migrate.ts";
import { booksSchema } from "../tips/books/schema.ts";
import { creatorsSchema } from "../tips/creators/schema.ts";
import { importSchema } from "../tips/import/schema.ts";
import { notificationsSchema } from "../tips/notifications/schema.ts";
import { accountsMigrations } from "../accounts/migrations.ts";
import { chainMigrations } from "../chain/migrations.ts";
import { deliveryMigrations } from "../delivery/migrations.ts";
import { preferencesMigrations } from "../delivery/preferences/migrations.ts";
import { tipsMigrations } from "../tips/migrations.ts";
import { billingMigrations } from "../billing/migrations.ts";
import { invoicesMigrations } from "../invoices/migrations.ts";
import { healthMigrations } from "../platform/health/migrations.ts";

/** In the order in which they apply. A released migration never changes; add a new one. */
export const migrations: Migration[] = [
  named("installation", installationSchema),
  named("accounts", accountsSchema, apiKeysSchema),
  named("chain", chainSchema),
  named("delivery", deliverySchema, preferencesSchema, operatorSchema),
  named("tips", creatorsSchema, booksSchema, notificationsSchema, importSchema),
  named("billing", billingEventsSchema, billingSchema),
  named("invoices", invoicesSchema),
  ...accountsMigrations,
  ...chainMigrations,
  ...deliveryMigrations,
  ...preferencesMigrations,
  ...tipsMigrations,
  ...billingMigrations,
  ...invoicesMigrations,
  ...healthMigrations,
];

function named(name: string, ...schemas: string[]): Migration {
  return { name, statements: schemas.join(";") };
}
