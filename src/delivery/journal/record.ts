import type { Db } from "../../platform/database/database.ts";
import { judgeResult, lockEndpoints, saveHealth } from "../endpoints/health.ts";
import { publish, type NewEvent } from "../events.ts";
import { fallBack } from "./fallback.ts";
import { settle, type Result } from "./settle.ts";

/** Settles results, and in the same commit records what they say about their endpoints. */
export async function recordResults(db: Db, results: Result[], now: Date): Promise<void> {
  const affected = results.filter(({ claim, step }) => claim.failing || step.state !== "delivered");
  if (affected.length === 0) return settle(db, results, now);

  await db.transaction().execute(async (tx) => {
    const ids = new Set(affected.map(({ claim }) => claim.endpointId));
    const endpoints = await lockEndpoints(tx, [...ids]);
    const notices = new Map<string, NewEvent[]>();
    for (const result of results) {
      const endpoint = endpoints.get(result.claim.endpointId);
      if (!endpoint) {
        // A digest is gathered by endpoint, so nothing would ever come for this one.
        if (result.step.state === "held") result.step = { state: "failed", reason: "skipped" };
        continue;
      }
      // Resumed since the claim: the resume has already looked for held deliveries, and missed this.
      if (result.step.reason === "paused" && endpoint.pausedBy === null) result.step.dueAt = now;
      const product = endpoint.noticesVia ?? endpoint.product;
      for (const notice of judgeResult(endpoint, result, now)) {
        notices.set(product, [...(notices.get(product) ?? []), notice]);
      }
    }
    await settle(tx, results, now);
    await fallBack(tx, affected, now);
    await saveHealth(tx, [...endpoints.values()]);
    for (const [product, events] of notices) await publish(tx, product, events, now);
  });
}
