import type { Generated } from "kysely";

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
    /** One row. Deliveries that settled up to then are in `delivery_counts`. */
    deliveryTally: { countedTo: Date };
  }
}

export const operatorSchema = `
  create table requeues (
    id bigint generated always as identity primary key,
    requeued_at timestamptz not null,
    role text not null,
    name text not null,
    delivery_ids text[] not null
  );

  create table delivery_counts (
    hour timestamptz not null,
    product text collate "C" not null,
    channel text collate "C" not null,
    type text collate "C" not null,
    delivered bigint not null,
    failed bigint not null,
    primary key (hour, product, channel, type)
  );

  create table delivery_tally (counted_to timestamptz not null);
  insert into delivery_tally values ('epoch')`;
