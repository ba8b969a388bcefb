export interface EventPosition {
  ledger: number;
  transaction: number;
  operation: number;
  event: number;
}

export const EVENT_ID = /^\d{19}-\d{10}$/;

/** Zero-padded, so that text order is chain order. */
export function eventId({ ledger, transaction, operation, event }: EventPosition): string {
  const toid = (BigInt(ledger) << 32n) + BigInt(transaction * 2 ** 12 + operation);
  return `${String(toid).padStart(19, "0")}-${String(event).padStart(10, "0")}`;
}

export function positionOf(id: string): EventPosition {
  const toid = BigInt(id.slice(0, 19));
  return {
    ledger: Number(toid >> 32n),
    transaction: Number(BigInt.asUintN(20, toid >> 12n)),
    operation: Number(BigInt.asUintN(12, toid)),
    event: Number(id.slice(20)),
  };
}

/** The cursor that lies after every event of a ledger. */
export function endOfLedger(ledger: number): string {
  return eventId({ ledger, transaction: 2 ** 20 - 1, operation: 2 ** 12 - 1, event: 2 ** 32 - 1 });
}
