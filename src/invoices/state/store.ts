import { sql } from "kysely";
import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import type { Db } from "../../platform/database/database.ts";
import { type Columns, lookupSet, rowSet } from "../../platform/database/row-set.ts";
import type { StoredInvoice } from "./invoice.ts";

export async function loadInvoices(db: Db, ids: number[]): Promise<Map<number, StoredInvoice>> {
  const wanted = lookupSet("wanted", ids, { id: ["bigint", (id) => id] });
  const { rows } = await sql<StoredInvoice>`
    select ${sql.raw(NAMES.join(", "))} from ${wanted} join invoices using (id)`.execute(db);
  return new Map(rows.map((invoice) => [invoice.id, invoice]));
}

const COLUMNS: Columns<StoredInvoice> = {
  id: ["bigint", (invoice) => invoice.id],
  version: ["integer", (invoice) => invoice.version],
  was_read: ["boolean", (invoice) => invoice.wasRead],
  status: ["text", (invoice) => invoice.status],
  freelancer: ["text", (invoice) => invoice.freelancer],
  payer: ["text", (invoice) => invoice.payer],
  token: ["text", (invoice) => invoice.token],
  amount: ["numeric", (invoice) => invoice.amount],
  amount_funded: ["numeric", (invoice) => invoice.amountFunded],
  amount_paid: ["numeric", (invoice) => invoice.amountPaid],
  due_date: ["bigint", (invoice) => invoice.dueDate],
  discount_rate: ["bigint", (invoice) => invoice.discountRate],
  funder: ["text", (invoice) => invoice.funder],
  funded_at: ["bigint", (invoice) => invoice.fundedAt],
  created_at: ["bigint", (invoice) => invoice.createdAt],
  updated_at: ["bigint", (invoice) => invoice.updatedAt],
  funders: ["text", (invoice) => `{${invoice.funders.join()}}`],
  event_ids: ["text", (invoice) => `{${invoice.eventIds.join()}}`],
};

const NAMES = Object.keys(COLUMNS);
const LISTS = ["funders", "event_ids"];
const VALUES = NAMES.map((name) => (LISTS.includes(name) ? `${name}::text[]` : name));
const UPDATES = NAMES.slice(1).map((name) => `${name} = excluded.${name}`);

/**
 * Throws if another writer has saved one of them since it was loaded, so that the work is done
 * again. Any change has the reminders looked at afresh, which is how they follow the state.
 */
export async function saveInvoices(tx: Db, invoices: StoredInvoice[]): Promise<void> {
  if (invoices.length === 0) return;
  const { numAffectedRows } = await sql`
    insert into invoices (${sql.raw(NAMES.join(", "))}, next_reminder)
    select ${sql.raw(VALUES.join(", "))}, case when status = 'Funded' then 'invoice_due_soon' end
    from ${rowSet("incoming", invoices, COLUMNS)} order by id
    on conflict (id) do update
    set ${sql.raw(UPDATES.join(", "))}, next_reminder = excluded.next_reminder
    where invoices.version = excluded.version - 1`.execute(tx);
  if (Number(numAffectedRows) < invoices.length) {
    throw new Error("An invoice was changed by another job meanwhile. Trying again.");
  }
}

/** For a switch to another contract, whose ids start at 1 again. Returns how many there were. */
export async function forgetInvoices(tx: Db): Promise<number> {
  await tx.deleteFrom("invoiceSearch").execute();
  const { numDeletedRows } = await tx.deleteFrom("invoices").executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}

export async function loadTokens(db: Db, addresses: string[]): Promise<Map<string, TokenInfo>> {
  const { rows } = await sql<TokenInfo>`
    select address, symbol, decimals from invoice_tokens
    where address = any(${[...new Set(addresses)]}::text[])`.execute(db);
  return new Map(rows.map((token) => [token.address, token]));
}

export async function saveToken(db: Db, token: TokenInfo): Promise<void> {
  await db
    .insertInto("invoiceTokens")
    .values(token)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
