import type { Message } from "./channel.ts";
import type { Notice, Wording } from "./messages/notice.ts";
import type { Cap } from "./preferences/holds.ts";

/** What a product supplies, so that channels which know no product can speak for it. */
export interface Voice {
  /** The headers that its receivers expect beside the standard ones, in lower case. */
  headers: (message: Message, timestamp: number) => Record<string, string>;
  /** The `webhook-id`, where the event's own id would make different messages look like repeats. */
  webhookId?: (message: Message) => string;
  /** For each type of event that can go to a person: by email, SMS or Discord. */
  wordings: Record<string, Wording>;
  emailCap?: Cap;
  /** An event whose `amountRaw` is less than this gets few of the places under a cap. */
  dustBelow?: bigint;
  /** A recipient may list other people's inboxes, so each inbox unsubscribes for itself. */
  severalInboxes?: boolean;
  /** Cuts the retry schedule short. */
  mostAttempts?: number;
  /** Its events and their failed deliveries outlive a retention setting that is shorter than this. */
  keptDays?: number;
}

/** By product. */
export type Voices = Record<string, Voice>;

export function noticeOf(voices: Voices, { product, eventType, payload }: Message): Notice {
  const wording = voices[product]?.wordings[eventType];
  if (!wording) throw new Error(`${product} has no wording for ${eventType}.`);
  return wording(JSON.parse(payload) as never);
}
