import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { BILLING_EVENT_TYPES } from "../../client/billing-events.ts";
import { endpointsOf, type Endpoint } from "../../delivery/endpoints/endpoints.ts";
import { resendEvent } from "../../delivery/endpoints/resend.ts";
import { resentShape } from "../../delivery/endpoints/shapes.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { choiceField, queryFlag, storableText } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { ownEndpoints } from "../endpoints/own-endpoints.ts";
import { chargeShape, isoTime, mandateShape } from "../mandates/shapes.ts";
import { pageOf, pageQuery, pageShape, positionIn } from "../paging.ts";
import { findEvent, listEvents, type StoredEvent } from "./history.ts";

const tags = ["Billing events"];
const params = z.object({ id: storableText });

const eventShape = z.object({
  id: z.string(),
  type: z.enum(BILLING_EVENT_TYPES),
  createdAt: isoTime,
  sequence: z.int().describe("Rises within a mandate."),
  data: z
    .union([mandateShape, chargeShape, z.record(z.string(), z.unknown())])
    .describe("A mandate or a charge, as it was at that moment, with the fields it had then."),
});

const listQuery = pageQuery.extend({
  type: choiceField(BILLING_EVENT_TYPES).optional(),
  undelivered: queryFlag.optional().describe("Pending or failed at one of your endpoints."),
  after: storableText.optional().describe("The id of an event: only those that came after it."),
  order: choiceField(["asc", "desc"]).default("asc"),
});

function show({ payload }: StoredEvent): z.infer<typeof eventShape> {
  return JSON.parse(payload) as z.infer<typeof eventShape>;
}

/** Needs a scope that requires a merchant. */
export function eventRoutes(server: Server, parts: { db: Db; clock: Clock }): void {
  const { db } = parts;

  async function ownEvent({ merchant }: FastifyRequest, id: string): Promise<StoredEvent> {
    const event = await findEvent(db, merchant.accountId, id);
    if (event) return event;
    throw new ApiError(
      404,
      "EVENT_NOT_FOUND",
      "You have no event with this id, or it is past its retention.",
    );
  }

  async function subscribers(request: FastifyRequest, type: string): Promise<Endpoint[]> {
    const all = await endpointsOf(db, ownEndpoints.ownerOf(request));
    const endpoints = all.filter(({ eventTypes }) => eventTypes.includes(type));
    if (endpoints.length > 0) return endpoints;
    throw new ApiError(409, "NO_WEBHOOK_FOR_EVENT", `None of your endpoints takes ${type}.`);
  }

  server.get(
    "/events",
    {
      schema: {
        summary: "List your events, oldest first unless `order` is `desc`",
        tags,
        querystring: listQuery,
        response: { 200: pageShape(eventShape) },
      },
    },
    async (request) => {
      const { limit, after, ...filters } = request.query;
      const cursor = positionIn(request.query);
      const start = after === undefined ? 0 : (await ownEvent(request, after)).seq;
      const bounds =
        filters.order === "asc"
          ? { above: Math.max(start, cursor ?? 0) }
          : { above: start, below: cursor };
      const query = { ...filters, ...bounds, limit: limit + 1 };
      const events = await listEvents(db, request.merchant.accountId, query);
      return pageOf(events, limit, ({ seq }) => seq, show);
    },
  );

  server.get(
    "/events/:id",
    { schema: { summary: "Show an event", tags, params, response: { 200: eventShape } } },
    async (request) => show(await ownEvent(request, request.params.id)),
  );

  server.post(
    "/events/:id/resend",
    {
      config: { limit: ownEndpoints.limit("resend") },
      schema: {
        summary: "Send an event again, to one endpoint or to all that take its type",
        tags,
        params,
        body: z.object({ endpointId: storableText.optional() }).nullish(),
        response: { 202: resentShape },
      },
    },
    async (request, reply) => {
      const { seq, type } = await ownEvent(request, request.params.id);
      const chosen = request.body?.endpointId;
      const endpoints =
        chosen === undefined
          ? await subscribers(request, type)
          : [await ownEndpoints.find(db, request, chosen)];
      return reply.status(202).send({ resent: await resendEvent(parts, endpoints, seq) });
    },
  );
}
