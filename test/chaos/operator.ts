import { MINUTE } from "../../src/platform/clock.ts";
import { sleep } from "./wait.ts";
import type { World } from "./world.ts";

/** What an operator can see and do. */
export function operatorOf({ api, environment }: World) {
  const call = (method: string, path: string, body?) =>
    api.expectOk(method, `/api/admin${path}`, { root: true, token: environment.ADMIN_TOKEN, body });

  return {
    /** Waits for as long as the queue keeps getting shorter, so a slow machine fails nothing. */
    async awaitEmptyQueue() {
      let shortest = { pending: Infinity, at: Date.now() };
      while (shortest.pending > 0 && Date.now() < shortest.at + MINUTE) {
        const { pending } = await call("GET", "/deliveries/summary");
        if (pending < shortest.pending) shortest = { pending, at: Date.now() };
        await sleep(500);
      }
      return shortest.pending;
    },

    /** The ids of the events that are listed as failed, with a reason. */
    async failedEvents() {
      const ids = new Set<string>();
      for (let after = ""; ;) {
        const page = await call("GET", `/deliveries?status=failed&limit=1000${after}`);
        for (const { eventId, outcomeReason } of page.deliveries)
          if (outcomeReason) ids.add(eventId);
        if (page.nextCursor === null) return ids;
        after = `&cursor=${encodeURIComponent(page.nextCursor)}`;
      }
    },

    requeueFailed: () => call("POST", "/deliveries/requeue", { operator: "chaos", all: true }),
  };
}
