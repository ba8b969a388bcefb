import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import {
  findEvent,
  listEvents,
  type EventSource,
  type StoredEvent,
} from "../../delivery/endpoints/event-history.ts";
import { resendEvent } from "../../delivery/endpoints/resend.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { choiceField, queryFlag, storableText } from "../../platform/http/fields.ts";
import { pageOf, pageQuery, pageShape, positionIn } from "../../platform/http/paging.ts";
import type { Server } from "../../platform/http/server.ts";
import type { OwnEndpoints } from "./own-endpoints.ts";
import { resentShape } from "./shapes.ts";

const tags = ["Events"];
const params = z.object({ id: storableText });

const eventTypeShape = z.object({
  type: z.string(),
  product: z.string(),
  chat: z.boolean().describe("Whether it can go to Discord and Slack."),
});

export function eventRoutes(server: Server, own: OwnEndpoints): void {
  const { parts, catalogs } = own;
  const allTypes = catalogs.flatMap(({ types }) => types);

  const eventShape = z.object({
    id: z.string(),
    type: z.enum(allTypes),
    createdAt: z.iso.datetime(),
    sequence: z.int().optional().describe("Of a billing event. It rises within a mandate."),
    data: z
      .union([
        ...catalogs.flatMap(({ dataShapes = [] }) => dataShapes),
        z.record(z.string(), z.unknown()),
      ])
      .describe("A mandate or a charge as it was at that moment, or else the webhook's body."),
  });

  function show({ id, type, createdAt, payload }: StoredEvent): z.infer<typeof eventShape> {
    const body: unknown = JSON.parse(payload);
    if (own.catalogsOf([type])[0]?.dataShapes) return body as z.infer<typeof eventShape>;
    return { id, type, createdAt: createdAt.toISOString(), data: body };
  }

  function sourcesOf(request: FastifyRequest, types: string[]): EventSource[] {
    return own.catalogsOf(types).map((catalog) => ({
      ...own.recipientOf(request, catalog),
      types: types.filter((type) => catalog.types.includes(type)),
    }));
  }

  async function ownEvent(request: FastifyRequest, id: string): Promise<StoredEvent> {
    // The default product comes first: its ids are indexed.
    const rest = allTypes.filter((type) => !own.defaultTypes.includes(type));
    const sources = [own.defaultTypes, rest].flatMap((types) => sourcesOf(request, types));
    const event = await findEvent(parts.db, sources, id);
    if (event) return event;
    const message = "You have no event with this id, or it is past its retention.";
    throw new ApiError(404, "EVENT_NOT_FOUND", message);
  }

  async function subscribers(
    request: FastifyRequest,
    type: string,
    id?: string,
  ): Promise<Endpoint[]> {
    if (id === undefined) {
      const takers = (await own.list(request)).filter(({ eventTypes }) =>
        eventTypes.includes(type),
      );
      if (takers.length > 0) return takers;
      throw new ApiError(409, "NO_WEBHOOK_FOR_EVENT", `None of your endpoints takes ${type}.`);
    }
    const endpoint = await own.find(request, id);
    // A receiver that knows nothing of the event's product could neither verify nor read it.
    if (own.catalogsOf(endpoint.eventTypes).some(({ types }) => types.includes(type)))
      return [endpoint];
    throw new ApiError(409, "NO_WEBHOOK_FOR_EVENT", `This endpoint does not take ${type}.`);
  }

  server.get(
    "/event_types",
    {
      schema: {
        summary: "List the types of event that an endpoint can take",
        tags,
        response: { 200: z.object({ data: z.array(eventTypeShape) }) },
      },
    },
    () => ({
      data: catalogs.flatMap(({ product, types }) =>
        types.map((type) => ({ type, product, chat: own.hasWording(type) })),
      ),
    }),
  );

  server.get(
    "/events",
    {
      schema: {
        summary: "List your events, oldest first unless `order` is `desc`",
        description: "Without `type` or `endpointId`, it lists the types that `*` stands for.",
        tags,
        querystring: pageQuery.extend({
          type: choiceField(allTypes).optional(),
          endpointId: storableText
            .optional()
            .describe("The types that this endpoint takes, also from before it was added."),
          undelivered: queryFlag.optional().describe("Pending or failed at one of your endpoints."),
          after: storableText
            .optional()
            .describe("The id of an event: only those that came after it."),
          order: choiceField(["asc", "desc"]).default("asc"),
        }),
        response: { 200: pageShape(eventShape) },
      },
    },
    async (request) => {
      const { type, endpointId, undelivered: isOwed, after, order, limit } = request.query;
      const endpoint = endpointId === undefined ? undefined : await own.find(request, endpointId);
      const types = type === undefined ? (endpoint?.eventTypes ?? own.defaultTypes) : [type];
      const cursor = positionIn(request.query);
      const start = after === undefined ? 0 : (await ownEvent(request, after)).seq;
      const bounds =
        order === "asc" ? { above: Math.max(start, cursor ?? 0) } : { above: start, below: cursor };
      const owed =
        isOwed === undefined
          ? undefined
          : {
              isOwed,
              endpointIds: (endpoint ? [endpoint] : await own.list(request)).map(({ id }) => id),
            };
      const query = { ...bounds, owed, order, limit: limit + 1 };
      const events = await listEvents(parts.db, sourcesOf(request, types), query);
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
      config: { limit: own.limit("resend") },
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
      const endpoints = await subscribers(request, type, request.body?.endpointId);
      return reply.status(202).send({ resent: await resendEvent(parts, endpoints, seq) });
    },
  );
}
