import { randomUUID } from "node:crypto";
import type { Db } from "../../platform/database/database.ts";
import { batchOf, type Channel } from "../channel.ts";
import type { Sender } from "../sender.ts";
import { logPing, type LoggedAttempt } from "../journal/attempts.ts";
import type { Endpoint } from "./endpoints.ts";
import { clearFailure } from "./health.ts";

export function pingId(): string {
  return `ping_${randomUUID()}`;
}

/** Sends a test message at once, also to a paused endpoint, and logs the attempt. */
export async function ping(
  { db, sender, webhooks }: { db: Db; sender: Sender; webhooks: Channel },
  endpoint: Endpoint,
  { id = pingId(), type, payload }: { id?: string; type: string; payload: string },
): Promise<LoggedAttempt> {
  const event = { eventId: id, eventType: type, payload };
  const content = endpoint.batchSize === null ? event : batchOf(id, [event]);
  const attempt = await logPing(db, endpoint.id, await sender.attempt(webhooks, endpoint, content));
  if (attempt.success) await clearFailure(db, endpoint.id);
  return attempt;
}
