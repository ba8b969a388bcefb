import type { Generated } from "kysely";
import type { TokenInfo } from "../chain/contracts/token-info.ts";
import type { StoredInvoice } from "./state/invoice.ts";
import type { Reminder } from "./triggers/payload.ts";

export interface InvoiceTable extends StoredInvoice {
  /** What the reminder job looks at next. Null unless the invoice is funded and has one left. */
  nextReminder: Reminder | null;
  /** `<trigger> <address>` for each reminder so far. The journal forgets, and this does not. */
  reminded: Generated<string[]>;
}

declare module "../platform/database/database.ts" {
  interface Tables {
    invoices: InvoiceTable;
    invoiceTokens: TokenInfo;
    /** The search for invoices whose events we lack, up to `unreadTo`. It counts down to 0. */
    invoiceSearch: { unreadTo: number; nextId: number };
    /** The rows of ILN's service that were imported. They outlive a deletion, which a repeat must not undo. */
    importedSubscriptions: { id: number; createdAt: Date };
  }
}

export const invoicesSchema = `
  create table invoices (
    id bigint primary key,
    due_date bigint not null,
    discount_rate bigint not null,
    funded_at bigint,
    created_at bigint not null,
    updated_at bigint not null,
    version integer not null,
    was_read boolean not null,
    status text not null,
    freelancer text not null,
    payer text not null,
    token text not null,
    amount numeric not null,
    amount_funded numeric not null,
    amount_paid numeric not null,
    funder text,
    funders text[] not null,
    event_ids text[] not null,
    next_reminder text collate "C",
    reminded text[] not null default '{}'
  );
  create index invoices_to_remind on invoices (next_reminder, due_date)
    where next_reminder is not null;

  create table invoice_tokens (
    address text primary key,
    symbol text not null,
    decimals smallint not null
  );

  create table invoice_search (
    unread_to integer primary key,
    next_id bigint not null
  )`;
