import { createHash } from "node:crypto";
import type { Channel, Message } from "../../channel.ts";
import type { Notice } from "../../messages/notice.ts";
import type { Mailer } from "./mailer.ts";

/** Each should answer the same for every attempt: a retry that differs counts as another mail. */
export interface EmailContent {
  noticeOf: (message: Message) => Notice;
  unsubscribeUrl: (message: Message) => string;
}

export function emailChannel(mailer: Mailer, content: EmailContent): Channel {
  return {
    name: "email",
    slots: mailer.slots,
    // One at a time, so that a person's mails leave in order.
    slotsPerEndpoint: 1,
    timeoutMs: mailer.timeoutMs,
    send: async (message) =>
      mailer.send({
        to: message.address,
        notice: content.noticeOf(message),
        key: keyOf(message),
        unsubscribeUrl: content.unsubscribeUrl(message),
      }),
    close: () => mailer.close(),
  };
}

function keyOf({ product, eventId, eventType, recipient, address }: Message): string {
  const identity = JSON.stringify([product, eventId, eventType, recipient, address]);
  return createHash("sha256").update(identity).digest("hex");
}
