import type { Generated } from "kysely";
import type { Migration } from "../../platform/database/migrate.ts";

declare module "../../platform/database/database.ts" {
  interface Tables {
    /** The audit trail: one row for each batch of deliveries that somebody sent again. */
    requeues: {
      id: Generated<number>;
      requeuedAt: Date;
      role: "operator" | "owner";
      /** The name that an operator gave, or the owner as the endpoint's `recipient`. */
      name: string;
      deliveryIds: string[];
    };
  }
}

export const requeuesMigration: Migration = {
  name: "requeues",
  statements: `
    create table requeues (
      id bigint generated always as identity primary key,
      requeued_at timestamptz not null,
      role text not null,
      name text not null,
      delivery_ids text[] not null
    )`,
};
