import { z } from "zod";

/** Zero-padded, so that text order is chain order. A cursor has the same form. */
export const eventIdSchema = z.string().regex(/^\d{19}-\d{10}$/);

export const chainEventSchema = z.object({
  id: eventIdSchema,
  ledger: z.int32(),
  ledgerClosedAt: z.iso.datetime({ offset: true }),
  contractId: z.string(),
  txHash: z.hex().length(64),
  inSuccessfulContractCall: z.boolean().optional(),
  topic: z.array(z.string()).optional(),
  value: z.string(),
});

/** An event as RPC serves it: `topic` and `value` are base64 ScVals. */
export type ChainEvent = z.infer<typeof chainEventSchema>;

export interface EventPosition {
  id: string;
  ledger: number;
  closedAt: Date;
  txHash: string;
}

export function positionOf({ id, ledger, ledgerClosedAt, txHash }: ChainEvent): EventPosition {
  return { id, ledger, closedAt: new Date(ledgerClosedAt), txHash };
}

export function eventId(
  ledger: number,
  transaction: number,
  operation: number,
  index: number,
): string {
  const order = (BigInt(ledger) << 32n) + BigInt(transaction * 2 ** 12 + operation);
  return `${String(order).padStart(19, "0")}-${String(index).padStart(10, "0")}`;
}

export function ledgerOf(cursor: string): number {
  return Number(BigInt(cursor.slice(0, 19)) >> 32n);
}

/** The first ledger that may hold an event after the cursor. */
export function firstUnreadLedger(cursor: string): number {
  // A short page ends with a marker that lies after every event of its last ledger.
  return ledgerOf(cursor) + (cursor.endsWith("-4294967295") ? 1 : 0);
}
