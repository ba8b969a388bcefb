/**
 * What a product has to say, as plain text in named places. Products write no markup: each channel
 * lays a notice out and escapes all of it, so no wording can forget to.
 */
export interface Notice {
  /** The subject of a mail, and the headline elsewhere. */
  subject: string;
  paragraphs: string[];
  /** Somebody else's words, set apart. */
  quote?: string;
  facts?: [label: string, value: string][];
  link?: { label: string; url: string };
  /** The whole of a text message, where the subject and the facts are not what it should say. */
  brief?: string;
}

/** Turns an event's parsed payload into words. The same payload must always give the same words. */
export type Template = (payload: never) => Notice;
