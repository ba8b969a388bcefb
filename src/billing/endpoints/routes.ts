import { z } from "zod";
import { webhookUrl } from "../../delivery/channels/webhook/fields.ts";
import { deleteEndpoint, endpointsOf, type Endpoint } from "../../delivery/endpoints/endpoints.ts";
import {
  changeWebhook,
  repeatableHeaders,
  webhookParams as params,
  type WebhookParts,
} from "../../delivery/endpoints/own-webhook.ts";
import { withShortfall, withShortfalls } from "../../delivery/endpoints/undelivered.ts";
import { DAY, SECOND } from "../../platform/clock.ts";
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
  const show = async (endpoint: Endpoint): Promise<z.infer<typeof billingEndpointShape>> =>
    showBillingEndpoint(await withShortfall(db, endpoint), vault, clock());

  server.post(
    "/webhook_endpoints",
    {
      schema: {
        summary: "Add an endpoint; only this answer shows its secret",
        tags,
        headers: repeatableHeaders,
        body: z.object({ url, events: eventFilter.prefault(["*"]) }),
        response: { 201: endpointWithSecret },
      },
    },
    async (request, reply) => {
      const { endpoint, secret } = await ownEndpoints.add(parts, request, {
        url: request.body.url,
        eventTypes: request.body.events,
        // A merchant is a creator, whose mail address and feed belong to tips.
        noticesVia: "tips",
      });
      return reply.status(201).send({ ...(await show(endpoint)), secret });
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
      const rest = all.filter(({ id }) => id < before).reverse();
      const endpoints = await withShortfalls(db, rest.slice(0, limit + 1));
      return pageOf(
        endpoints,
        limit,
        ({ id }) => id,
        (each) => showBillingEndpoint(each, vault, clock()),
      );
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
        body: z.object({ url, events: eventFilter, enabled: z.boolean() }).partial(),
        response: { 200: billingEndpointShape },
      },
    },
    async (request) => {
      const endpoint = await ownEndpoints.find(db, request, request.params.id);
      const { events, ...rest } = request.body;
      return show(await changeWebhook(parts, endpoint, { ...rest, eventTypes: events }));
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
        headers: repeatableHeaders,
        body: z.object({ overlapSeconds }).partial().nullish(),
        response: { 200: endpointWithSecret },
      },
    },
    async (request) => {
      const { params, body } = request;
      const { endpoint, secret } = await ownEndpoints.rotate(parts, request, params.id, body ?? {});
      return { ...(await show(endpoint)), secret };
    },
  );
}
