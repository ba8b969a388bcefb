import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { sinceField } from "../journal/filters.ts";
import { attemptAt, attemptParams, webhookParams, type OwnWebhooks } from "./own-webhook.ts";
import { resendEvent, resendMissed } from "./resend.ts";
import { resentShape } from "./shapes.ts";

/** `path` is that of one webhook, with its `:id`. */
export function resendRoutes(
  server: Server,
  parts: { db: Db; clock: Clock },
  { path, tags, own }: { path: string; tags: string[]; own: OwnWebhooks },
): void {
  const { db } = parts;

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
          .strictObject({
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
