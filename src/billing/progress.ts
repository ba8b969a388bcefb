import { streamProgress, type StreamProgress } from "../chain/status.ts";
import type { Db } from "../platform/database/database.ts";
import { TIPS_STREAM } from "../tips/stream.ts";

/** Of the follower that billing rides on. Undefined until it has run. */
export function followerProgress(db: Db): Promise<StreamProgress | undefined> {
  return streamProgress(db, TIPS_STREAM);
}

/** Mandates and schedules reflect every event up to this ledger. */
export async function followedLedger(db: Db): Promise<number> {
  return (await followerProgress(db))?.cursorLedger ?? 0;
}
