import { DeliveryTally } from "../delivery/admin/tally.ts";
import type { Channel, Message } from "../delivery/channel.ts";
import { absentChannel } from "../delivery/channels/absent.ts";
import { createMailer, emailChannel } from "../delivery/channels/email/mailer.ts";
import { createTexter, smsChannel } from "../delivery/channels/sms/texter.ts";
import { webhookChannel } from "../delivery/channels/webhook/channel.ts";
import { Confirmations } from "../delivery/contacts/confirmations.ts";
import { Signer } from "../delivery/contacts/signer.ts";
import { unsubscribeUrl } from "../delivery/contacts/unsubscribing.ts";
import { DigestSender } from "../delivery/digests/digest-sender.ts";
import { Dispatcher } from "../delivery/dispatcher.ts";
import { noticeOf } from "../delivery/policy.ts";
import type { Caps } from "../delivery/preferences/holds.ts";
import { Pruner } from "../delivery/pruner.ts";
import type { AppOptions, Engine, Messaging } from "../engine/engine.ts";
import type { Db } from "../platform/database/database.ts";
import type { Job } from "../platform/loop.ts";
import type { Vault } from "../platform/secrets/vault.ts";
import { deliveryPolicies } from "./products.ts";

export async function createMessaging(
  parts: AppOptions & { db: Db; vault: Vault },
  secret: string,
): Promise<Messaging> {
  const { settings } = parts;
  const policies = deliveryPolicies(settings);
  const signer = new Signer(secret);
  const [mailer, texter] = await Promise.all([createMailer(settings), createTexter(settings)]);
  const content = {
    noticeOf: (message: Message) => noticeOf(policies, message),
    unsubscribeUrl(message: Message) {
      const inbox = policies[message.product]?.severalInboxes ? message.address : undefined;
      return unsubscribeUrl(signer, settings.API_BASE_URL, message, inbox);
    },
  };
  const channels = {
    webhooks: webhookChannel(settings, policies),
    email: mailer && emailChannel(mailer, content),
    sms: texter && smsChannel(texter, content),
  };
  return {
    ...channels,
    configuredChannels: Object.values(channels).filter((channel) => channel !== undefined),
    policies,
    signer,
    confirmations: new Confirmations({ ...parts, signer, mailer, texter }),
  };
}

/** The jobs that deliver, and how to tell them that there may be new work. */
export function deliveryJobs(engine: Engine): { jobs: Job[]; wake: () => void } {
  const { settings, policies, webhooks, email, sms } = engine;
  const retrySchedule = (product: string): number[] =>
    settings.DELIVERY_RETRY_SCHEDULE.slice(0, (policies[product]?.mostAttempts ?? Infinity) - 1);
  const dispatcher = (channel: Channel, caps?: Caps): Dispatcher =>
    new Dispatcher({ ...engine, channel, caps, retrySchedule });
  const emailCaps: Caps = (product) => {
    const { emailCap, dustBelow } = policies[product] ?? {};
    return emailCap && { ...emailCap, dustBelow };
  };
  const smsCaps: Caps = (product) => ({
    most: settings.SMS_RATE_LIMIT_MAX,
    windowMs: settings.SMS_RATE_LIMIT_WINDOW_MS,
    dustBelow: policies[product]?.dustBelow,
  });

  const dispatchers = [
    dispatcher(webhooks),
    email ? dispatcher(email, emailCaps) : dispatcher(absentChannel("email")),
    sms ? dispatcher(sms, smsCaps) : dispatcher(absentChannel("sms")),
  ];
  return {
    jobs: [...dispatchers, new DigestSender(engine), new DeliveryTally(engine), new Pruner(engine)],
    wake: () => dispatchers.forEach((each) => each.wake()),
  };
}
