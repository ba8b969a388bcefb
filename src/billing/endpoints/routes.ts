import { z } from "zod";
import { assertPublic, webhookUrl } from "../../delivery/channels/webhook/fields.ts";
import { generateSecret } from "../../delivery/channels/webhook/signature.ts";
import {
  changeEndpoint,
  deleteEndpoint,
  endpointsOf,
  pauseEndpoint,
  replaceSecret,
  resumeEndpoint,
  type Endpoint,
} from "../../delivery/endpoints/endpoints.ts";
import {
  found,
  webhookParams as params,
  type WebhookParts,
} from "../../delivery/endpoints/own-webhook.ts";
import { DAY, later, SECOND } from "../../platform/clock.ts";
import type { Server } from "../../platform/http/server.ts";
import { pageOf, pageQuery, pageShape, positionIn } from "../paging.ts";
import { ownEndpoints } from "./own-endpoints.ts";
import {
  billingEndpointShape,
  endpointWithSecret,
  eventFilter,
  showBillingEndpoint,
} from "./shapes.ts";

const tags = ["Billing webhooks"];

/** Needs a scope that requires a merchant. */
export function endpointRoutes(server: Server, parts: WebhookParts): void {
  const { db, clock, settings, vault } = parts;
  const url = webhookUrl(settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
  const show = (endpoint: Endpoint): z.infer<typeof billingEndpointShape> =>
    showBillingEndpoint(endpoint, vault, clock());

  server.post(
    "/webhook_endpoints",
    {
      schema: {
        summary: "Add an endpoint; only this answer shows its secret",
        tags,
        body: z.object({ url, events: eventFilter.prefault(["*"]) }),
        response: { 201: endpointWithSecret },
      },
    },
    async (request, reply) => {
      const secret = generateSecret();
      const endpoint = await ownEndpoints.add(parts, request, {
        url: request.body.url,
        secret,
        eventTypes: request.body.events,
        // A merchant is a creator, whose mail address and feed belong to tips.
        noticesVia: "tips",
      });
      return reply.status(201).send({ ...show(endpoint), secret });
    },
  );

  server.get(
    "/webhook_endpoints",
    {
      schema: {
        summary: "List your endpoints, newest first",
        tags,
        querystring: pageQuery,
        response: { 200: pageShape(billingEndpointShape) },
      },
    },
    async (request) => {
      const { limit } = request.query;
      const before = positionIn(request.query) ?? Infinity;
      const all = await endpointsOf(db, ownEndpoints.ownerOf(request));
      return pageOf(all.filter(({ id }) => id < before).reverse(), limit, ({ id }) => id, show);
    },
  );

  server.get(
    "/webhook_endpoints/:id",
    {
      schema: {
        summary: "Show an endpoint",
        tags,
        params,
        response: { 200: billingEndpointShape },
      },
    },
    async (request) => show(await ownEndpoints.find(db, request, request.params.id)),
  );

  server.patch(
    "/webhook_endpoints/:id",
    {
      schema: {
        summary: "Change an endpoint, or pause it; a paused one keeps its deliveries for 7 days",
        tags,
        params,
        body: z.strictObject({ url, events: eventFilter, enabled: z.boolean() }).partial(),
        response: { 200: billingEndpointShape },
      },
    },
    async (request) => {
      const { id } = await ownEndpoints.find(db, request, request.params.id);
      const { url, events, enabled } = request.body;
      if (url !== undefined) assertPublic(url, settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
      const changes = {
        address: url === undefined ? undefined : vault.seal(url),
        eventTypes: events,
      };
      const changed = await db.transaction().execute(async (tx) => {
        if (enabled !== undefined)
          await (enabled ? resumeEndpoint : pauseEndpoint)(tx, id, clock());
        return changeEndpoint(tx, id, changes, clock());
      });
      return show(found(changed));
    },
  );

  server.delete(
    "/webhook_endpoints/:id",
    {
      schema: {
        summary: "Delete an endpoint, its queue and its history",
        tags,
        params,
        response: { 204: z.undefined() },
      },
    },
    async (request, reply) => {
      await deleteEndpoint(db, await ownEndpoints.find(db, request, request.params.id));
      return reply.status(204).send();
    },
  );

  const overlapSeconds = z
    .int()
    .min(0)
    .max(DAY / SECOND)
    .describe("How long the old secret signs too. By default 0.");

  server.post(
    "/webhook_endpoints/:id/rotate_secret",
    {
      schema: {
        summary: "Replace an endpoint's secret, at once or with an overlap",
        tags,
        params,
        // Strict, since a misspelt overlap would cut the old secret off at once.
        body: z.strictObject({ overlapSeconds }).partial().nullish(),
        response: { 200: endpointWithSecret },
      },
    },
    async (request) => {
      const { id } = await ownEndpoints.find(db, request, request.params.id);
      const [secret, now, overlap] = [generateSecret(), clock(), request.body?.overlapSeconds];
      const until = overlap ? later(now, overlap * SECOND) : null;
      return {
        ...show(found(await replaceSecret(db, id, vault.seal(secret), now, until))),
        secret,
      };
    },
  );
}
