import type { Settings } from "../../../platform/config/settings.ts";
import type { Channel, Message, Outcome } from "../../channel.ts";
import type { Notice } from "../../messages/notice.ts";
import { renderSms } from "../../messages/sms.ts";
import { BAD_RECIPIENT, refusal } from "../refusal.ts";
import { phoneNumber } from "./fields.ts";

export interface Texter {
  slots: number;
  timeoutMs: number;
  /** Never rejects. */
  send(text: { to: string; notice: Notice }): Promise<Outcome>;
  close(): Promise<void>;
}

/** Undefined when Twilio is not configured, and then its large SDK is not loaded. */
export async function createTexter(settings: Settings): Promise<Texter | undefined> {
  const { TWILIO_ACCOUNT_SID: sid, TWILIO_AUTH_TOKEN: token, TWILIO_FROM_NUMBER: from } = settings;
  if (sid === undefined || token === undefined || from === undefined) return undefined;
  const { TWILIO_BASE_URL: baseUrl, PROVIDER_TIMEOUT_MS: timeoutMs } = settings;
  const { TwilioMessages } = await import("./twilio.ts");
  const messages = new TwilioMessages({ sid, token, from, baseUrl }, timeoutMs);

  return {
    slots: settings.PROVIDER_CONCURRENCY,
    timeoutMs,
    async send({ to: given, notice }) {
      const to = phoneNumber.safeParse(given).data;
      if (to === undefined) return refusal(BAD_RECIPIENT, null, "This is not a phone number.");
      return messages.send(to, renderSms(notice));
    },
    close() {
      messages.close();
      return Promise.resolve();
    },
  };
}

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
