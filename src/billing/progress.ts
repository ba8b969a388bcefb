import { streamStatus, type StreamStatus } from "../chain/status.ts";
import { jarKey, PAYMENTS, TIP_SPLITTER } from "../payments/tip-splitter.ts";
import type { Db } from "../platform/database/database.ts";
import { PRODUCT } from "./product.ts";

/** How far billing has got, whatever the other products have. Undefined until the follower has run. */
export function followerProgress(db: Db): Promise<StreamStatus | undefined> {
  return streamStatus(db, TIP_SPLITTER, [PAYMENTS, PRODUCT]);
}

/** Mandates and schedules reflect every event up to this ledger. */
export async function followedLedger(db: Db): Promise<number> {
  return (await followerProgress(db))?.cursorLedger ?? 0;
}

/** The same for one mandate, whose payment may lie in a gap, or be set aside with its jar's events. */
export function followedLedgerFor(
  { jarId, createdAt }: { jarId: string; createdAt: Date },
  status: StreamStatus | undefined,
): number {
  if (!status) return 0;
  const unread = [
    ...status.gaps.filter(({ foundAt }) => foundAt >= createdAt).map((gap) => gap.fromLedger),
    ...status.waiting.filter(({ key }) => key === jarKey(jarId)).map(({ ledger }) => ledger),
  ];
  return Math.min(status.cursorLedger ?? 0, ...unread.map((ledger) => ledger - 1));
}

/** How far the chain has been read, for judging whether a mandate's time has run out. */
export interface Coverage {
  /** The close of the newest ledger. Null while billing is behind, when it is only a guess. */
  readUntil: Date | null;
  /** When the newest gap that is neither filled nor accepted was found. */
  gapFoundAt: Date | null;
  /** The keys under which events are set aside. */
  waiting: string[];
}

export async function coverage(db: Db): Promise<Coverage> {
  const status = await followerProgress(db);
  if (!status) return { readUntil: null, gapFoundAt: null, waiting: [] };
  const { cursorLedger, cursorClosedAt, headLedger, gaps, waiting } = status;
  const found = gaps.map(({ foundAt }) => foundAt.getTime());
  return {
    readUntil: (cursorLedger ?? 0) >= (headLedger ?? Infinity) ? cursorClosedAt : null,
    gapFoundAt: found.length > 0 ? new Date(Math.max(...found)) : null,
    waiting: waiting.map(({ key }) => key),
  };
}
