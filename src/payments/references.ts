// A product registers what it asks to be paid. A tip that meets those terms is no tip but a payment.
import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import type { Db } from "../platform/database/database.ts";
import { lookupSet, rowSet } from "../platform/database/row-set.ts";
import type { Payment } from "./payment.ts";

export interface Terms {
  jarId: string;
  payee: string | null;
  asset: string;
  /** The least that counts. */
  amount: bigint;
}

export interface Reference extends Terms {
  reference: string;
  /** It is deleted with this account. */
  accountId: string;
}

export function newReference(): string {
  return `ref_${randomBytes(12).toString("hex")}`;
}

/** The reference that a message is, however it was pasted. It lets most tips pass with no query. */
export function referenceIn(message: string): string | undefined {
  return /^\s*(ref_[0-9a-f]{24})\s*$/i.exec(message)?.[1]?.toLowerCase();
}

/** Whether a payment gives what the terms ask. A merchant ships on this answer. */
export function meets(payment: Payment, { jarId, payee, asset, amount }: Terms): boolean {
  const { from, to, division } = payment;
  if (payment.jarId !== jarId || to !== payee || payment.asset !== asset) return false;
  if (to === null || from === to) return false;
  // A payer who is one of the jar's recipients keeps that share.
  const parted = (division?.shares ?? [])
    .filter((share) => share.to !== from)
    .reduce((sum, { moved }) => sum + moved, payment.fee);
  return parted >= amount;
}

export async function addReferences(tx: Db, references: Reference[]): Promise<void> {
  if (references.length === 0) return;
  const incoming = rowSet("incoming", references, {
    reference: ["text", ({ reference }) => reference],
    account_id: ["text", ({ accountId }) => accountId],
    jar_id: ["text", ({ jarId }) => jarId],
    payee: ["text", ({ payee }) => payee],
    asset: ["text", ({ asset }) => asset],
    amount: ["numeric", ({ amount }) => amount],
  });
  await sql`insert into payment_references select * from ${incoming}`.execute(tx);
}

export async function deleteReferences(tx: Db, references: string[]): Promise<void> {
  await sql`delete from payment_references where reference = any(${references}::text[])`.execute(
    tx,
  );
}

/** Returns the payments whose message is a registered reference, each with its terms. */
export async function referencesIn(db: Db, payments: Payment[]): Promise<Map<Payment, Reference>> {
  const naming = payments.filter(({ message }) => referenceIn(message) !== undefined);
  if (naming.length === 0) return new Map();
  const wanted = lookupSet("wanted", naming, {
    reference: ["text", ({ message }) => referenceIn(message)],
    id: ["text", ({ id }) => id],
  });
  const { rows } = await sql<Reference & { id: string }>`
    select * from ${wanted} join payment_references using (reference)`.execute(db);
  const byPayment = new Map(rows.map((row) => [row.id, row]));
  return new Map(
    naming.flatMap((payment) => {
      const terms = byPayment.get(payment.id);
      return terms ? [[payment, terms]] : [];
    }),
  );
}
