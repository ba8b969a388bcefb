import { BILLING_EVENT_TYPES } from "../../client/billing-events.ts";
import type { PingEvent } from "../../client/construct-event.ts";
import type { EventCatalog } from "../../engine/event-catalog.ts";
import { chargeShape, mandateShape } from "../mandates/shapes.ts";
import { PRODUCT } from "../product.ts";

export const billingEvents: EventCatalog = {
  product: PRODUCT,
  types: BILLING_EVENT_TYPES,
  addressedTo: "accountId",
  isDefault: true,
  // An account's mail address and feed belong to tips.
  noticesVia: "tips",
  limitedBy: "MAX_WEBHOOKS_PER_CREATOR",
  dataShapes: [mandateShape, chargeShape],
  testEvent({ id, endpointId, now }) {
    const createdAt = now.toISOString();
    const event: PingEvent = { id, type: "webhook.test", createdAt, data: { endpointId } };
    return { type: event.type, payload: JSON.stringify(event) };
  },
};
