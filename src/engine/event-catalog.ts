import type { z } from "zod";

/** A product's events, as the endpoint API offers them. */
export interface EventCatalog {
  product: string;
  types: readonly string[];
  /** Which of an account's two names its events have as their recipient. */
  addressedTo: "accountId" | "wallet";
  /** An endpoint that names no types gets these, and one that mixes products belongs to this one. */
  isDefault?: boolean;
  /** The product whose feed and mail tell the owner of a failing endpoint, if not this one. */
  noticesVia?: string;
  /** The setting that limits an account's endpoints. */
  limitedBy: "MAX_WEBHOOKS_PER_CREATOR" | "INVOICES_MAX_SUBSCRIPTIONS";
  /** Given if its bodies are `{id, type, createdAt, data}` already: the shapes of `data`. */
  dataShapes?: z.ZodType[];
  /** What a test sends, in the form that this product's receivers expect. */
  testEvent(test: Test): { type: string; payload: string };
}

export interface Test {
  id: string;
  endpointId: string;
  recipient: string;
  now: Date;
}
