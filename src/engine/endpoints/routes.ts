import { z } from "zod";
import { apiKeyRoutes } from "../../accounts/api-keys/routes.ts";
import { accountOf, requireAccount } from "../../accounts/callers.ts";
import { deleteEndpoint } from "../../delivery/endpoints/endpoints.ts";
import { resendEvent, resendMissed } from "../../delivery/endpoints/resend.ts";
import { listUndelivered } from "../../delivery/endpoints/undelivered.ts";
import { listAttempts } from "../../delivery/journal/attempts.ts";
import { sinceField } from "../../delivery/journal/filters.ts";
import { skipFirst } from "../../delivery/journal/requeue.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { choiceField, queryFlag, storableText } from "../../platform/http/fields.ts";
import { pageOf, pageQuery, pageShape, positionIn } from "../../platform/http/paging.ts";
import { mount, type Server } from "../../platform/http/server.ts";
import type { Engine } from "../engine.ts";
import type { EventCatalog } from "../event-catalog.ts";
import { eventRoutes } from "./event-routes.ts";
import { OwnEndpoints } from "./own-endpoints.ts";
import {
  attemptParams,
  attemptShape,
  deliveryShape,
  deliveryWithBody,
  endpointFields,
  endpointParams as params,
  endpointShape,
  endpointWithSecret,
  repeatableHeaders,
  resentShape,
  rotation,
  secretField,
  showAttempt,
  showDelivery,
  showEndpoint,
  showEndpoints,
  showUndelivered,
  undeliveredShape,
} from "./shapes.ts";

const tags = ["Webhook endpoints"];
const path = "/webhook_endpoints/:id";

/** The endpoints and events of the products in `catalogs`, and the keys to call them with. */
export function serveEndpointApi(server: Server, engine: Engine, catalogs: EventCatalog[]): void {
  if (catalogs.length === 0) return;
  const own = new OwnEndpoints(engine, catalogs, accountOf);
  mount(server, "/api/v1", (api) => apiKeyRoutes(api, engine));
  mount(server, "/v1", (api) => {
    requireAccount(api, engine);
    endpointRoutes(api, own);
    attemptRoutes(api, own);
    queueRoutes(api, own, { path, tags });
    eventRoutes(api, own);
  });
}

function endpointRoutes(server: Server, own: OwnEndpoints): void {
  const { parts, defaultTypes } = own;
  const types = own.catalogs.flatMap((catalog) => catalog.types);
  const events = z
    .array(choiceField([...types, "*"]))
    .min(1)
    .max(100)
    .transform((asked) =>
      types.filter(
        (type) => asked.includes(type) || (asked.includes("*") && defaultTypes.includes(type)),
      ),
    )
    .describe(
      "The types that it gets. `*` is every billing event, or without billing every event.",
    );
  const fields = endpointFields(parts.settings);

  server.post(
    "/webhook_endpoints",
    {
      schema: {
        summary: "Add an endpoint; only this answer shows its secret",
        tags,
        headers: repeatableHeaders,
        body: fields.extend({ events: events.prefault(["*"]), secret: secretField }),
        response: { 201: endpointWithSecret },
      },
    },
    async (request, reply) => {
      const { endpoint, secret } = await own.add(request, request.body);
      return reply.status(201).send({ ...(await showEndpoint(parts, endpoint)), secret });
    },
  );

  server.get(
    "/webhook_endpoints",
    {
      schema: {
        summary: "List your endpoints of every product, newest first",
        tags,
        querystring: pageQuery,
        response: { 200: pageShape(endpointShape) },
      },
    },
    async (request) => {
      const { limit } = request.query;
      const rows = await own.list(request, { before: positionIn(request.query), limit: limit + 1 });
      const { data, nextCursor } = pageOf(rows, limit, ({ id }) => id);
      return { data: await showEndpoints(parts, data), nextCursor };
    },
  );

  server.get(
    path,
    { schema: { summary: "Show an endpoint", tags, params, response: { 200: endpointShape } } },
    async (request) => showEndpoint(parts, await own.find(request, request.params.id)),
  );

  server.patch(
    path,
    {
      schema: {
        summary: "Change an endpoint, or pause it; a paused one keeps its deliveries for 7 days",
        tags,
        params,
        body: fields.extend({ events, enabled: z.boolean() }).partial(),
        response: { 200: endpointShape },
      },
    },
    async (request) => showEndpoint(parts, await own.change(request, request.body)),
  );

  server.post(
    `${path}/rotate_secret`,
    {
      schema: {
        summary: "Replace an endpoint's secret, at once or with an overlap",
        tags,
        params,
        headers: repeatableHeaders,
        body: rotation,
        response: { 200: endpointWithSecret },
      },
    },
    async (request) => {
      const { endpoint, secret } = await own.rotate(request, request.body);
      return { ...(await showEndpoint(parts, endpoint)), secret };
    },
  );
}

function attemptRoutes(server: Server, own: OwnEndpoints): void {
  server.get(
    `${path}/deliveries`,
    {
      schema: {
        summary: "List an endpoint's attempts, newest first",
        tags,
        params,
        querystring: pageQuery.extend({ success: queryFlag.optional() }),
        response: { 200: pageShape(deliveryShape) },
      },
    },
    async (request) => {
      const endpoint = await own.find(request, request.params.id);
      const { limit, success } = request.query;
      const page = { success, before: positionIn(request.query), limit: limit + 1 };
      const attempts = await listAttempts(own.parts.db, endpoint.id, page);
      return pageOf(attempts, limit, ({ id }) => id, showDelivery);
    },
  );

  server.get(
    `${path}/deliveries/:deliveryId`,
    {
      schema: {
        summary: "Show one attempt, with the event that it carried",
        tags,
        params: attemptParams,
        response: { 200: deliveryWithBody },
      },
    },
    async (request) => {
      const { attempt } = await own.findAttempt(request, request.params);
      return { ...showDelivery(attempt), requestBody: attempt.payload };
    },
  );

  server.post(
    `${path}/ping`,
    {
      config: { limit: own.limit("ping") },
      schema: {
        summary: "Send a test event now; the answer says how the receiver took it",
        tags,
        params,
        response: { 200: attemptShape },
      },
    },
    async (request) => showAttempt(await own.ping(request)),
  );

  server.post(
    `${path}/skip`,
    {
      schema: {
        summary: "Give up the event or batch that holds an ordered endpoint; it can be resent",
        tags,
        params,
        body: z
          .object({
            eventId: storableText.optional().describe("Skip only if `heldBy` is still this event."),
          })
          .nullish(),
        response: {
          200: z.object({ skipped: z.int().describe("0 if no such event waits for a retry.") }),
        },
      },
    },
    async (request) => {
      const endpoint = await own.find(request, request.params.id);
      const holder = (await showEndpoint(own.parts, endpoint)).heldBy?.eventId;
      const meant = request.body?.eventId ?? holder;
      return { skipped: meant === holder ? await skipFirst(own.parts, endpoint.id) : 0 };
    },
  );
}

/** The routes that Novatip's API spells as this one does. `path` is one endpoint's, with its `:id`. */
export function queueRoutes(
  server: Server,
  own: OwnEndpoints,
  { path, tags }: { path: string; tags: string[] },
): void {
  const { parts } = own;

  server.get(
    `${path}/undelivered`,
    {
      schema: {
        summary: "List the events that have not arrived, also those never tried, newest first",
        tags,
        params,
        querystring: pageQuery,
        response: { 200: pageShape(undeliveredShape) },
      },
    },
    async (request) => {
      const endpoint = await own.find(request, request.params.id);
      const { limit } = request.query;
      const page = { before: positionIn(request.query), limit: limit + 1 };
      const events = await listUndelivered(parts.db, endpoint, page);
      return pageOf(events, limit, ({ eventSeq }) => eventSeq, showUndelivered);
    },
  );

  server.post(
    `${path}/deliveries/:deliveryId/resend`,
    {
      config: { limit: own.limit("resend") },
      schema: {
        summary: "Send an attempt's event again: one that failed, was delivered or awaits a retry",
        tags,
        params: attemptParams,
        response: { 202: resentShape },
      },
    },
    async (request, reply) => {
      const { endpoint, attempt } = await own.findAttempt(request, request.params);
      if (attempt.eventSeq === null) {
        throw new ApiError(409, "DELIVERY_IS_PING", "A ping cannot be resent. Send a new one.");
      }
      if (attempt.state === null) {
        throw new ApiError(410, "DELIVERY_PRUNED", "This delivery is past its retention.");
      }
      return reply
        .status(202)
        .send({ resent: await resendEvent(parts, [endpoint], attempt.eventSeq) });
    },
  );

  server.post(
    `${path}/deliveries/resend`,
    {
      config: { limit: own.limit("resend-all") },
      schema: {
        summary: "Send again, at once, every event that was given up or awaits a retry",
        tags,
        params,
        body: z
          .object({ since: sinceField.optional().describe("Leaves out those given up earlier.") })
          .nullish(),
        response: { 202: resentShape },
      },
    },
    async (request, reply) => {
      const endpoint = await own.find(request, request.params.id);
      const resent = await resendMissed(parts, endpoint, request.body?.since);
      return reply.status(202).send({ resent });
    },
  );

  server.delete(
    path,
    {
      schema: {
        summary: "Delete an endpoint, its queue and its history",
        tags,
        params,
        response: { 204: z.undefined() },
      },
    },
    async (request, reply) => {
      await deleteEndpoint(parts.db, await own.find(request, request.params.id));
      return reply.status(204).send();
    },
  );
}
