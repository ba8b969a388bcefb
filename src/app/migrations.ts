import { accountsMigrations } from "../accounts/migrations.ts";
import { chainMigrations } from "../chain/migrations.ts";
import { deliveryMigrations } from "../delivery/migrations.ts";
import { preferencesMigrations } from "../delivery/preferences/migrations.ts";
import { installationSchema } from "../platform/database/installation.ts";
import type { Migration } from "../platform/database/migrate.ts";
import { healthMigrations } from "../platform/health/migrations.ts";
import { products } from "./products.ts";

const byPart: Migration[] = [
  { release: "0.1.0", name: "installation", statements: installationSchema },
  ...healthMigrations,
  ...accountsMigrations,
  ...chainMigrations,
  ...deliveryMigrations,
  ...preferencesMigrations,
  ...products.flatMap((product) => product.migrations),
];

/**
 * In the order in which they apply, which is the same for a new database as for an upgraded one.
 * A released migration never changes; add a new one.
 */
export const migrations = byPart.toSorted(
  ({ release: one = "next" }, { release: other = "next" }) =>
    one.localeCompare(other, "en", { numeric: true }),
);
