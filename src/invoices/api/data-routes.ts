import { z } from "zod";
import { endpointsOf } from "../../delivery/endpoints/endpoints.ts";
import { sentTo, webhookSends } from "../../delivery/endpoints/sends.ts";
import { eraseHistory, eraseRecipient } from "../../delivery/erase.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import { timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { alertsOf } from "../subscriptions/alerts.ts";
import { subscriptionId } from "../subscriptions/ids.ts";
import { preferencesOf } from "../subscriptions/preferences.ts";
import type { SubscriptionParts } from "../subscriptions/subscriptions.ts";
import { TRIGGERS, type InvoicePayload } from "../triggers/payload.ts";
import { ownAddress } from "./access.ts";
import {
  addressParams as params,
  alertShape,
  cappedCount,
  logShape,
  milliseconds,
  preferencesShape,
  showAlert,
  showLog,
  showPreferences,
  showSubscriptions,
  subscriptionShape,
} from "./shapes.ts";

const tags = ["Invoice preferences"];

const sentShape = z.object({
  invoice_id: z.int(),
  trigger: z.string(),
  channel: z.enum(CHANNEL_NAMES),
  destination: z.string().describe("Empty once its subscription is deleted."),
  sent_at: milliseconds,
});

const exportSchema = {
  summary: "Download what is kept about an address, newest first",
  tags,
  params,
  querystring: z.object({ limit: cappedCount(100, 1000).describe("For each list of sends.") }),
  response: {
    200: z.object({
      schemaVersion: z.literal(1),
      exportedAt: timestamp,
      address: z.string(),
      preferences: preferencesShape,
      subscriptions: z.array(subscriptionShape.omit({ stellar_address: true })),
      alerts: z.array(alertShape).describe("All that are stored, whatever the limit."),
      sentLog: z.array(sentShape),
      sentLogUnavailable: z.literal(false),
      webhookLogsAvailable: z.literal(true),
      webhookLogs: z.array(
        z.object({ subscription_id: z.int(), destination: z.string(), logs: z.array(logShape) }),
      ),
    }),
  },
};

const eraseSchema = {
  summary: "Erase an address's subscriptions, preferences and history",
  tags,
  params,
  response: { 204: z.undefined() },
};

export function dataRoutes(server: Server, parts: SubscriptionParts): void {
  const { db, clock, vault } = parts;

  server.get("/preferences/:address/export", { schema: exportSchema }, async (request, reply) => {
    const { address } = request.params;
    const { limit } = request.query;
    const who = ownAddress(request, address);
    const endpoints = (await endpointsOf(db, who)).reverse();
    const subscriptions = await showSubscriptions(parts, endpoints);
    const destinations = new Map(endpoints.map(({ id, address }) => [id, vault.open(address)]));
    const webhooks = endpoints.filter(({ channel }) => channel === "webhook");
    const sends = await webhookSends(db, webhooks, limit);

    const exported = {
      schemaVersion: 1 as const,
      exportedAt: clock(),
      address,
      preferences: showPreferences(address, await preferencesOf(parts, who)),
      subscriptions,
      alerts: (await alertsOf(db, who)).map(showAlert),
      sentLog: (await sentTo(db, { ...who, types: TRIGGERS }, limit)).map((sent) => {
        const { invoice, trigger } = JSON.parse(sent.payload) as InvoicePayload;
        return {
          invoice_id: invoice.id,
          trigger,
          channel: sent.channel,
          destination: destinations.get(sent.endpointId) ?? "",
          sent_at: sent.sentAt.getTime(),
        };
      }),
      sentLogUnavailable: false as const,
      webhookLogsAvailable: true as const,
      webhookLogs: webhooks.map((webhook) => ({
        subscription_id: subscriptionId(webhook),
        destination: destinations.get(webhook.id) ?? "",
        logs: sends
          .filter(({ endpointId }) => endpointId === webhook.id)
          .map((send) => showLog(webhook, send)),
      })),
    };
    return reply
      .header("content-disposition", `attachment; filename="iln-preferences-${address}.json"`)
      .send(exported);
  });

  server.delete("/preferences/:address/data", { schema: eraseSchema }, async (request, reply) => {
    const who = ownAddress(request, request.params.address);
    await eraseHistory(db, who);
    await eraseRecipient(db, who);
    return reply.status(204).send();
  });
}
