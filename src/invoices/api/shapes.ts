import assert from "node:assert";
import { z } from "zod";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import { typesAskedFor } from "../../delivery/endpoints/overlap.ts";
import type { WebhookSend } from "../../delivery/endpoints/sends.ts";
import { withShortfalls } from "../../delivery/endpoints/undelivered.ts";
import { quietHoursField } from "../../delivery/preferences/fields.ts";
import type { StoredPreferences } from "../../delivery/preferences/preferences.ts";
import { FREQUENCIES } from "../../delivery/preferences/times.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import type { Db } from "../../platform/database/database.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { partyAddress } from "../../platform/stellar-address.ts";
import { TEST } from "../messages/test-message.ts";
import type { Alert } from "../subscriptions/alerts.ts";
import { subscriptionId } from "../subscriptions/ids.ts";
import { isTrigger, TRIGGERS, type InvoicePayload } from "../triggers/payload.ts";

export const addressParams = z.object({ address: partyAddress });

export const numberInText = z
  .string()
  .regex(/^\d{1,15}$/, "must be a whole number")
  .transform(Number);

export const idParams = z.object({ id: numberInText });

/** As ILN reads a number in a query: too much is `most`, and nonsense is `fallback`. */
export function cappedCount(fallback: number, most: number): z.ZodType<number> {
  const count = z.coerce.number().int().min(1).default(fallback).catch(fallback);
  return count.transform((given) => Math.min(given, most));
}

export const milliseconds = z.int().describe("Unix milliseconds.");

export const successShape = z.object({ success: z.literal(true) });

export const subscriptionShape = z.object({
  id: z.int(),
  stellar_address: z.string(),
  channel: z.enum(CHANNEL_NAMES),
  destination: z.string().describe("Empty if no key decrypts it any more."),
  triggers: z.array(z.string()),
  created_at: milliseconds,
  fallback: z.boolean(),
  confirmed: z.boolean().describe("Nothing is sent until it is."),
  unsubscribed: z.boolean().describe("An inbox that opted out, and has to confirm again."),
  paused: z.boolean().describe("A webhook that answered 410, or only failed for five days."),
  failing_since: milliseconds.nullable().describe("Since when every attempt has failed."),
  pending: z
    .int()
    .describe("How many alerts are on their way, await a retry, or are kept for later."),
  failed: z.int().describe("How many have failed for good."),
  muted_triggers: z.array(z.string()).describe("Those that the preferences keep from its channel."),
});

type Subscription = z.output<typeof subscriptionShape>;

export async function showSubscriptions(
  { db, vault }: { db: Db; vault: Vault },
  endpoints: Endpoint[],
): Promise<Subscription[]> {
  return (await withShortfalls(db, endpoints)).map((endpoint) => ({
    id: subscriptionId(endpoint),
    stellar_address: endpoint.recipient,
    channel: endpoint.channel,
    destination: vault.open(endpoint.address) ?? "",
    triggers: typesAskedFor(endpoint).filter(isTrigger),
    created_at: endpoint.createdAt.getTime(),
    fallback: endpoint.fallback,
    confirmed: endpoint.confirmed,
    unsubscribed: endpoint.unsubscribedAt !== null,
    paused: endpoint.pausedBy !== null,
    failing_since: endpoint.failingSince?.getTime() ?? null,
    pending: endpoint.pendingCount,
    failed: endpoint.failedCount,
    muted_triggers: endpoint.mutedEvents.filter(isTrigger),
  }));
}

export async function showSubscription(
  parts: { db: Db; vault: Vault },
  endpoint: Endpoint,
): Promise<Subscription> {
  const [shown] = await showSubscriptions(parts, [endpoint]);
  assert(shown);
  return shown;
}

export const logShape = z.object({
  id: z.int(),
  subscription_id: z.int(),
  event_id: z.string().nullable(),
  trigger: z.string(),
  invoice_id: z.int(),
  recipient_address: z.string(),
  status: z.enum(["pending", "success", "failed"]),
  attempts: z.int(),
  response_status: z.int().nullable(),
  error: z.string().nullable(),
  reason: z.string().nullable().describe("Why it waits, or why it failed for good."),
  next_attempt_at: milliseconds.nullable(),
  created_at: milliseconds,
  updated_at: milliseconds,
});

export function showLog(webhook: Endpoint, send: WebhookSend): z.output<typeof logShape> {
  const body = send.payload === null ? undefined : (JSON.parse(send.payload) as InvoicePayload);
  return {
    id: send.id,
    subscription_id: subscriptionId(webhook),
    event_id: body?.eventId ?? null,
    trigger: body?.trigger ?? TEST.trigger,
    invoice_id: body?.invoice.id ?? TEST.invoiceId,
    recipient_address: webhook.recipient,
    status: send.status,
    attempts: send.attempts,
    response_status: send.statusCode,
    error: send.error,
    reason: send.reason,
    next_attempt_at: send.nextAttemptAt?.getTime() ?? null,
    created_at: send.createdAt.getTime(),
    updated_at: send.updatedAt.getTime(),
  };
}

export const alertShape = z.object({
  id: z.string().describe("The `eventId` of its frame on `/ws`."),
  trigger: z.enum(TRIGGERS),
  actor: z.enum(["freelancer", "payer", "lp"]),
  invoiceId: z.int(),
  subject: z.string().describe("As in its webhook."),
  message: z.string(),
  createdAt: timestamp,
});

export function showAlert({ id, createdAt, payload }: Alert): z.output<typeof alertShape> {
  const { trigger, actor, invoice, subject, message } = payload;
  return { id, trigger, actor, invoiceId: invoice.id, subject, message, createdAt };
}

export const preferencesShape = z.object({
  stellarAddress: z.string(),
  enabledChannels: z.array(z.string()),
  frequency: z.enum(FREQUENCIES),
  quietHours: quietHoursField.nullable(),
  triggerPreferences: z.array(
    z.object({ trigger: z.string(), enabled: z.boolean(), channels: z.array(z.string()) }),
  ),
  updatedAt: timestamp,
});

export function showPreferences(
  stellarAddress: string,
  { channels, overrides, ...rest }: StoredPreferences,
): z.output<typeof preferencesShape> {
  return { stellarAddress, enabledChannels: channels, triggerPreferences: overrides, ...rest };
}
