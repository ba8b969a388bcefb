import type { Channel, Message } from "../../channel.ts";
import type { Notice } from "../../messages/notice.ts";
import type { Texter } from "./texter.ts";

export function smsChannel(
  texter: Texter,
  { noticeOf }: { noticeOf: (message: Message) => Notice },
): Channel {
  return {
    name: "sms",
    slots: texter.slots,
    // One at a time, so that a person's texts leave in order.
    slotsPerEndpoint: 1,
    timeoutMs: texter.timeoutMs,
    send: async (message) => texter.send({ to: message.address, notice: noticeOf(message) }),
    close: () => texter.close(),
  };
}
