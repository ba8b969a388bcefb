import type { Tables } from "../../../platform/database/database.ts";

export type StoredEvent = Tables["events"];

/** One way to follow a product's events. */
export interface View {
  /** The recipient that each name means. Names that mean nobody are left out. */
  recipients(names: string[]): Promise<Map<string, string>>;
  /** For each event in turn, what follows `eventId` and `type` in its frame; undefined hides it. */
  show(events: StoredEvent[]): Promise<(object | undefined)[]>;
}

/**
 * Who may hear a product's events on the socket, and in what form.
 *
 * An event with several recipients is published once for each, under one `id`. Publish those copies
 * next to each other, and a client that follows several of the recipients gets only the first.
 */
export interface Audience {
  product: string;
  /** For the address's own session, and the operator. Addresses arrive valid and in upper case. */
  byAddress: View;
  /** For anyone at all. Slugs arrive as they were typed. */
  bySlug?: View;
}
