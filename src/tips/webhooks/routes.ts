import { z } from "zod";
import { webhookSecret, webhookUrl } from "../../delivery/channels/webhook/fields.ts";
import {
  deleteEndpoint,
  listEndpoints,
  type Endpoint,
} from "../../delivery/endpoints/endpoints.ts";
import {
  changeWebhook,
  repeatableHeaders,
  webhookParams,
  type WebhookParts,
} from "../../delivery/endpoints/own-webhook.ts";
import { withShortfall, withShortfalls } from "../../delivery/endpoints/undelivered.ts";
import { queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { chooseFormat, formatAfterChange, webhookFormat } from "./format.ts";
import { ownWebhooks } from "./own-webhook.ts";
import { eventTypes, showWebhook, webhookShape, webhookWithSecret } from "./shapes.ts";

const tags = ["Webhooks"];

/** Needs a scope that requires a session. */
export function webhookRoutes(server: Server, parts: WebhookParts): void {
  const { db, settings, vault } = parts;
  const url = webhookUrl(settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
  const format = webhookFormat.describe("By default, `discord` for a Discord URL.");
  const show = async (endpoint: Endpoint): Promise<z.infer<typeof webhookShape>> =>
    showWebhook(await withShortfall(db, endpoint), vault);

  server.get(
    "/webhooks",
    {
      schema: {
        summary: "List your webhooks, newest first",
        tags,
        querystring: z.object({ limit: queryInteger(1, 100, 50), offset: queryOffset }),
        response: { 200: z.object({ webhooks: z.array(webhookShape) }) },
      },
    },
    async (request) => {
      const endpoints = await listEndpoints(db, ownWebhooks.ownerOf(request), request.query);
      const webhooks = await withShortfalls(db, endpoints);
      return { webhooks: webhooks.map((endpoint) => showWebhook(endpoint, vault)) };
    },
  );

  server.post(
    "/webhooks",
    {
      schema: {
        summary: "Add a webhook; only this answer shows its secret",
        tags,
        headers: repeatableHeaders,
        body: z.object({
          url,
          secret: webhookSecret.optional(),
          events: eventTypes.default(["tip.received"]),
          format: format.optional(),
        }),
        response: { 201: z.object({ webhook: webhookWithSecret }) },
      },
    },
    async (request, reply) => {
      const { events, format, ...given } = request.body;
      const webhook = { ...given, eventTypes: events, format: chooseFormat(given.url, format) };
      const { endpoint, secret } = await ownWebhooks.add(parts, request, webhook);
      return reply.status(201).send({ webhook: { ...(await show(endpoint)), secret } });
    },
  );

  server.patch(
    "/webhooks/:id",
    {
      schema: {
        summary: "Change a webhook, or pause it; a paused one keeps its deliveries for 7 days",
        tags,
        params: webhookParams,
        body: z
          .object({ url, events: eventTypes, format, enabled: z.boolean() })
          .partial()
          .refine((body) => Object.keys(body).length > 0, "give url, events, format or enabled"),
        response: { 200: z.object({ webhook: webhookShape }) },
      },
    },
    async (request) => {
      const webhook = await ownWebhooks.find(db, request, request.params.id);
      const { url, events, enabled } = request.body;
      const format = formatAfterChange(
        { url: vault.open(webhook.address), format: webhook.format },
        request.body,
      );
      const changes = { url, enabled, eventTypes: events, format };
      return { webhook: await show(await changeWebhook(parts, webhook, changes)) };
    },
  );

  server.delete(
    "/webhooks/:id",
    {
      schema: {
        summary: "Delete a webhook, its queue and its history",
        tags,
        params: webhookParams,
        response: { 204: z.undefined() },
      },
    },
    async (request, reply) => {
      await deleteEndpoint(db, await ownWebhooks.find(db, request, request.params.id));
      return reply.status(204).send();
    },
  );

  server.post(
    "/webhooks/:id/secret",
    {
      schema: {
        summary: "Replace a webhook's secret, at once",
        tags,
        params: webhookParams,
        headers: repeatableHeaders,
        body: z.object({ secret: webhookSecret.optional() }).nullish(),
        response: { 200: z.object({ webhook: webhookWithSecret, secret: z.string() }) },
      },
    },
    async (request) => {
      const { params, body } = request;
      const { endpoint, secret } = await ownWebhooks.rotate(parts, request, params.id, body ?? {});
      return { webhook: { ...(await show(endpoint)), secret }, secret };
    },
  );
}
