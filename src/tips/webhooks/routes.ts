import { z } from "zod";
import { listAttempts } from "../../delivery/journal/attempts.ts";
import { OwnEndpoints, type EndpointParts } from "../../engine/endpoints/own-endpoints.ts";
import { queueRoutes } from "../../engine/endpoints/routes.ts";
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
  rotation,
  secretField,
  showAttempt,
  showDelivery,
  showEndpoint,
  showEndpoints,
} from "../../engine/endpoints/shapes.ts";
import { queryFlag, queryInteger, queryOffset, timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { tipEvents } from "./catalog.ts";

const tags = ["Webhooks"];
const path = "/webhooks/:id";

const events = z.array(z.enum(tipEvents.types)).min(1).max(2);

/** The names under which Novatip's web client reads an attempt. */
const aliases = {
  status: z.number().nullable().describe("The same as `statusCode`."),
  createdAt: timestamp.describe("The same as `attemptedAt`."),
};

function withAliases<Attempt extends z.infer<typeof attemptShape>>(
  attempt: Attempt,
): Attempt & { status: number | null; createdAt: Date } {
  return { ...attempt, status: attempt.statusCode, createdAt: attempt.attemptedAt };
}

/** Novatip's spelling of the endpoint API, for endpoints of tips alone. Needs a scope that requires a session. */
export function webhookRoutes(server: Server, parts: EndpointParts): void {
  const own = new OwnEndpoints(parts, [tipEvents], ({ session }) => session);
  const fields = endpointFields(parts.settings);
  queueRoutes(server, own, { path, tags });

  server.get(
    "/webhooks",
    {
      schema: {
        summary: "List your webhooks, newest first",
        tags,
        querystring: z.object({ limit: queryInteger(1, 100, 50), offset: queryOffset }),
        response: { 200: z.object({ webhooks: z.array(endpointShape) }) },
      },
    },
    async (request) => ({
      webhooks: await showEndpoints(parts, await own.list(request, request.query)),
    }),
  );

  server.post(
    "/webhooks",
    {
      schema: {
        summary: "Add a webhook; only this answer shows its secret",
        tags,
        headers: repeatableHeaders,
        body: fields.extend({ events: events.default(["tip.received"]), secret: secretField }),
        response: { 201: z.object({ webhook: endpointWithSecret }) },
      },
    },
    async (request, reply) => {
      const { endpoint, secret } = await own.add(request, request.body);
      return reply
        .status(201)
        .send({ webhook: { ...(await showEndpoint(parts, endpoint)), secret } });
    },
  );

  server.patch(
    path,
    {
      schema: {
        summary: "Change a webhook, or pause it; a paused one keeps its deliveries for 7 days",
        tags,
        params,
        body: fields
          .extend({ events, enabled: z.boolean() })
          .partial()
          .refine((body) => Object.keys(body).length > 0, "give url, events, format or enabled"),
        response: { 200: z.object({ webhook: endpointShape }) },
      },
    },
    async (request) => ({
      webhook: await showEndpoint(parts, await own.change(request, request.body)),
    }),
  );

  server.post(
    `${path}/secret`,
    {
      schema: {
        summary: "Replace a webhook's secret, at once or with an overlap",
        tags,
        params,
        headers: repeatableHeaders,
        body: rotation,
        response: { 200: z.object({ webhook: endpointWithSecret, secret: z.string() }) },
      },
    },
    async (request) => {
      const { endpoint, secret } = await own.rotate(request, request.body);
      return { webhook: { ...(await showEndpoint(parts, endpoint)), secret }, secret };
    },
  );

  server.get(
    `${path}/deliveries`,
    {
      schema: {
        summary: "List a webhook's attempts, newest first",
        tags,
        params,
        querystring: z.object({
          limit: queryInteger(1, 100, 20),
          offset: queryOffset,
          success: queryFlag.optional(),
        }),
        response: { 200: z.object({ deliveries: z.array(deliveryShape.extend(aliases)) }) },
      },
    },
    async (request) => {
      const { id } = await own.find(request, request.params.id);
      const attempts = await listAttempts(parts.db, id, request.query);
      return { deliveries: attempts.map(showDelivery).map(withAliases) };
    },
  );

  server.get(
    `${path}/deliveries/:deliveryId`,
    {
      schema: {
        summary: "Show one attempt, with the event that it carried",
        tags,
        params: attemptParams,
        response: { 200: z.object({ delivery: deliveryWithBody.extend(aliases) }) },
      },
    },
    async (request) => {
      const { attempt } = await own.findAttempt(request, request.params);
      return { delivery: { ...withAliases(showDelivery(attempt)), requestBody: attempt.payload } };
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
        response: { 200: z.object({ delivery: attemptShape.extend(aliases) }) },
      },
    },
    async (request) => ({ delivery: withAliases(showAttempt(await own.ping(request))) }),
  );
}
