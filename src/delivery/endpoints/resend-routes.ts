import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { queryInteger } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { sinceField } from "../journal/filters.ts";
import { attemptAt, attemptParams, webhookParams, type OwnWebhooks } from "./own-webhook.ts";
import { resendEvent, resendMissed } from "./resend.ts";
import { resentShape, showUndelivered, undeliveredShape } from "./shapes.ts";
import { listUndelivered } from "./undelivered.ts";

/** To see what a webhook lacks, and to send it again. `path` is that of one webhook, with its `:id`. */
export function resendRoutes(
  server: Server,
  parts: { db: Db; clock: Clock },
  { path, tags, own }: { path: string; tags: string[]; own: OwnWebhooks },
): void {
  const { db } = parts;

  server.get(
    `${path}/undelivered`,
    {
      schema: {
        summary: "List the events that have not arrived, also those never tried, newest first",
        tags,
        params: webhookParams,
        querystring: z.object({
          limit: queryInteger(1, 100, 50),
          cursor: z
            .string()
            .regex(/^\d{1,15}$/, "must be the nextCursor of a page")
            .transform(Number)
            .optional(),
        }),
        response: {
          200: z.object({ data: z.array(undeliveredShape), nextCursor: z.string().nullable() }),
        },
      },
    },
    async (request) => {
      const webhook = await own.find(db, request, request.params.id);
      const { limit, cursor } = request.query;
      const events = await listUndelivered(db, webhook, { before: cursor, limit: limit + 1 });
      const last = events.length > limit ? events[limit - 1] : undefined;
      return {
        data: events.slice(0, limit).map(showUndelivered),
        nextCursor: last ? String(last.eventSeq) : null,
      };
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
      const webhook = await own.find(db, request, request.params.id);
      const { eventSeq, state } = await attemptAt(db, webhook, request.params.deliveryId);
      if (eventSeq === null) {
        throw new ApiError(409, "DELIVERY_IS_PING", "A ping cannot be resent. Send a new one.");
      }
      if (state === null) {
        throw new ApiError(410, "DELIVERY_PRUNED", "This delivery is past its retention.");
      }
      return reply.status(202).send({ resent: await resendEvent(parts, [webhook], eventSeq) });
    },
  );

  server.post(
    `${path}/deliveries/resend`,
    {
      config: { limit: own.limit("resend-all") },
      schema: {
        summary: "Send again, at once, every event that was given up or awaits a retry",
        tags,
        params: webhookParams,
        body: z
          .object({
            since: sinceField.optional().describe("Leaves out those given up earlier."),
          })
          .nullish(),
        response: { 202: resentShape },
      },
    },
    async (request, reply) => {
      const webhook = await own.find(db, request, request.params.id);
      const resent = await resendMissed(parts, webhook, request.body?.since);
      return reply.status(202).send({ resent });
    },
  );
}
