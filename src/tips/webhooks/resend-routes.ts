import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { since } from "../../delivery/admin/since.ts";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import { requeue, type Selection } from "../../delivery/journal/requeue.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { attemptAt, attemptParams, ownWebhook, webhookParams } from "./own-webhook.ts";

const tags = ["Webhooks"];
const response = { 202: z.object({ resent: z.number().describe("How many were queued.") }) };
const perCaller = {
  code: "TOO_MANY_REQUESTS",
  per: ({ session }: FastifyRequest) => session.accountId,
};

/** Needs a scope that requires a session. */
export function resendRoutes(server: Server, parts: { db: Db; clock: Clock }): void {
  const { db } = parts;

  function resend({ id, recipient, pausedBy }: Endpoint, selection: Selection): Promise<number> {
    if (pausedBy !== null) {
      throw new ApiError(409, "WEBHOOK_PAUSED", "This webhook is paused. Enable it, then resend.");
    }
    return requeue(parts, { ...selection, endpointId: id }, { role: "owner", name: recipient });
  }

  server.post(
    "/webhooks/:id/deliveries/:deliveryId/resend",
    {
      config: { limit: { ...perCaller, bucket: "webhook-resend", perMinute: 60 } },
      schema: {
        summary: "Send an attempt's event again: one that failed, was delivered or awaits a retry",
        tags,
        params: attemptParams,
        response,
      },
    },
    async (request, reply) => {
      const webhook = await ownWebhook(db, request);
      const { eventSeq, state } = await attemptAt(db, webhook, request.params.deliveryId);
      if (eventSeq === null) {
        throw new ApiError(409, "DELIVERY_IS_PING", "A ping cannot be resent. Send a new one.");
      }
      if (state === null) {
        throw new ApiError(410, "DELIVERY_PRUNED", "This delivery is past its retention.");
      }
      const resent = await resend(webhook, {
        eventSeq,
        states: ["failed", "delivered", "waiting"],
      });
      if (resent === 0) {
        throw new ApiError(409, "DELIVERY_IN_PROGRESS", "This event is being sent already.");
      }
      return reply.status(202).send({ resent });
    },
  );

  server.post(
    "/webhooks/:id/deliveries/resend",
    {
      config: { limit: { ...perCaller, bucket: "webhook-resend-all", perMinute: 10 } },
      schema: {
        summary: "Send again every event whose delivery failed for good since a time",
        tags,
        params: webhookParams,
        body: z.object({ since }),
        response,
      },
    },
    async (request, reply) => {
      const resent = await resend(await ownWebhook(db, request), request.body);
      return reply.status(202).send({ resent });
    },
  );
}
