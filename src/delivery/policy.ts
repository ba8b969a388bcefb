import type { Message } from "./channel.ts";
import type { Notice, Template } from "./messages/notice.ts";
import type { Cap } from "./preferences/holds.ts";

/** How a product's events are signed, worded, capped and kept, for channels that know no product. */
export interface DeliveryPolicy {
  /** The headers that its receivers expect beside the standard ones, in lower case. */
  headers: (message: Message, timestamp: number) => Record<string, string>;
  /** The `webhook-id`, where the event's own id would make different messages look like repeats. */
  webhookId?: (message: Message) => string;
  /** For each type of event that can go to a person: by email, SMS, Discord or Slack. */
  templates: Record<string, Template>;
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
export type DeliveryPolicies = Record<string, DeliveryPolicy>;

export function noticeOf(
  policies: DeliveryPolicies,
  { product, eventType, payload }: Message,
): Notice {
  const template = policies[product]?.templates[eventType];
  if (!template) throw new Error(`${product} has no template for ${eventType}.`);
  return template(JSON.parse(payload) as never);
}
