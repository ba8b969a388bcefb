import { z } from "zod";
import { webhookSecret, webhookUrl } from "../../delivery/channels/webhook/fields.ts";
import { generateSecret } from "../../delivery/channels/webhook/signature.ts";
import {
  deleteEndpoint,
  listEndpoints,
  pauseEndpoint,
  replaceSecret,
  resumeEndpoint,
} from "../../delivery/endpoints/endpoints.ts";
import { found, webhookParams, type WebhookParts } from "../../delivery/endpoints/own-webhook.ts";
import { queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { chooseFormat, webhookFormat } from "./format.ts";
import { ownWebhooks } from "./own-webhook.ts";
import { eventTypes, showWebhook, webhookShape, webhookWithSecret } from "./shapes.ts";

const tags = ["Webhooks"];

/** Needs a scope that requires a session. */
export function webhookRoutes(server: Server, parts: WebhookParts): void {
  const { db, clock, settings, vault } = parts;
  const allowPrivateHosts = settings.WEBHOOK_ALLOW_PRIVATE_HOSTS;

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
      return { webhooks: endpoints.map((endpoint) => showWebhook(endpoint, vault)) };
    },
  );

  server.post(
    "/webhooks",
    {
      schema: {
        summary: "Add a webhook; only this answer shows its secret",
        tags,
        body: z.object({
          url: webhookUrl(allowPrivateHosts),
          secret: webhookSecret.optional(),
          events: eventTypes.default(["tip.received"]),
          format: webhookFormat.optional().describe("By default, `discord` for a Discord URL."),
        }),
        response: { 201: z.object({ webhook: webhookWithSecret }) },
      },
    },
    async (request, reply) => {
      const { url, secret = generateSecret(), events: eventTypes } = request.body;
      const format = chooseFormat(url, request.body.format);
      const endpoint = await ownWebhooks.add(parts, request, { url, secret, format, eventTypes });
      return reply.status(201).send({ webhook: { ...showWebhook(endpoint, vault), secret } });
    },
  );

  server.patch(
    "/webhooks/:id",
    {
      schema: {
        summary: "Pause or resume a webhook; a paused one keeps its deliveries for 7 days",
        tags,
        params: webhookParams,
        body: z.object({ enabled: z.boolean() }),
        response: { 200: z.object({ webhook: webhookShape }) },
      },
    },
    async (request) => {
      const { id } = await ownWebhooks.find(db, request, request.params.id);
      const change = request.body.enabled ? resumeEndpoint : pauseEndpoint;
      return { webhook: showWebhook(found(await change(db, id, clock())), vault) };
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
        body: z.object({ secret: webhookSecret.optional() }).nullish(),
        response: { 200: z.object({ webhook: webhookWithSecret, secret: z.string() }) },
      },
    },
    async (request) => {
      const { id } = await ownWebhooks.find(db, request, request.params.id);
      const secret = request.body?.secret ?? generateSecret();
      const endpoint = found(await replaceSecret(db, id, vault.seal(secret), clock()));
      return { webhook: { ...showWebhook(endpoint, vault), secret }, secret };
    },
  );
}
