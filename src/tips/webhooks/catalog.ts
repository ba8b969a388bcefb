import type { EventCatalog } from "../../engine/event-catalog.ts";

export const tipEvents = {
  product: "tips",
  types: ["tip.received", "tip.received_other_token"],
  addressedTo: "accountId",
  limitedBy: "MAX_WEBHOOKS_PER_CREATOR",
  testEvent({ endpointId: webhookId, now: timestamp }) {
    const type = "webhook.test";
    return { type, payload: JSON.stringify({ event: type, test: true, webhookId, timestamp }) };
  },
} as const satisfies EventCatalog;
