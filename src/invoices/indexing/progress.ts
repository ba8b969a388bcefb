import type { StreamProgress } from "../../chain/status.ts";
import { MINUTE } from "../../platform/clock.ts";

export const KEY_PREFIX = "invoice ";

/** The key under which an invoice's events are set aside. */
export const invoiceKey = (id: number): string => `${KEY_PREFIX}${id}`;

/** About a minute. A busy follower may never be exactly at the head. */
const CLOSE_ENOUGH_LEDGERS = 12;

/** Whether indexing, in whichever process, has just been at the head of the chain. */
export function isCaughtUp(status: StreamProgress | undefined, now: Date): boolean {
  if (!status?.polledAt || now.getTime() - status.polledAt.getTime() > MINUTE) return false;
  return (status.headLedger ?? 0) - (status.cursorLedger ?? 0) <= CLOSE_ENOUGH_LEDGERS;
}
