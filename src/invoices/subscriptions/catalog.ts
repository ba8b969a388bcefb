import type { EventCatalog } from "../../engine/event-catalog.ts";
import { testMessage } from "../messages/test-message.ts";
import { PRODUCT } from "../product.ts";
import { TRIGGERS } from "../triggers/payload.ts";

export const invoiceEvents: EventCatalog = {
  product: PRODUCT,
  types: TRIGGERS,
  addressedTo: "wallet",
  limitedBy: "INVOICES_MAX_SUBSCRIPTIONS",
  testEvent: ({ recipient, now }) => testMessage(recipient, now),
};
