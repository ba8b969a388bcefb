import type { Migration } from "../../platform/database/migrate.ts";

declare module "../../platform/database/database.ts" {
  interface Tables {
    /** One row. Deliveries that settled up to then are in `invoice_sends`. */
    invoiceSendsTally: { countedTo: Date };
  }
}

export const invoiceAnalyticsMigration: Migration = {
  name: "invoice analytics",
  statements: `
    create table invoice_sends (
      day date not null,
      channel text collate "C" not null,
      type text collate "C" not null,
      sent bigint not null,
      failed bigint not null,
      primary key (day, channel, type)
    );

    create table invoice_sends_tally (counted_to timestamptz not null);
    insert into invoice_sends_tally values ('epoch')`,
};
