import type { Migration } from "../platform/database/migrate.ts";

/** Those that follow release 0.1.0. */
export const deliveryMigrations: Migration[] = [];
