import { z } from "zod";
import type { Channel } from "../../delivery/channel.ts";
import type { Courier } from "../../delivery/courier.ts";
import { ping } from "../../delivery/endpoints/ping.ts";
import { listAttempts } from "../../delivery/journal/attempts.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { queryFlag, queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Limit } from "../../platform/http/limit.ts";
import type { Server } from "../../platform/http/server.ts";
import { attemptAt, attemptParams, ownWebhook, webhookParams } from "./own-webhook.ts";
import { resendRoutes } from "./resend-routes.ts";
import { attemptShape, deliveryShape, showAttempt, showDelivery } from "./shapes.ts";

const tags = ["Webhooks"];

const pingLimit: Limit = {
  bucket: "webhook-ping",
  perMinute: 10,
  code: "TOO_MANY_REQUESTS",
  per: ({ session }) => session.accountId,
};

/** Needs a scope that requires a session. */
export function webhookDeliveryRoutes(
  server: Server,
  parts: { db: Db; clock: Clock; courier: Courier; webhooks: Channel },
): void {
  const { db, clock, courier, webhooks } = parts;

  server.get(
    "/webhooks/:id/deliveries",
    {
      schema: {
        summary: "List a webhook's attempts, newest first",
        tags,
        params: webhookParams,
        querystring: z.object({
          limit: queryInteger(1, 100, 20),
          offset: queryOffset,
          success: queryFlag.optional(),
        }),
        response: { 200: z.object({ deliveries: z.array(deliveryShape) }) },
      },
    },
    async (request) => {
      const { id } = await ownWebhook(db, request);
      return { deliveries: (await listAttempts(db, id, request.query)).map(showDelivery) };
    },
  );

  server.get(
    "/webhooks/:id/deliveries/:deliveryId",
    {
      schema: {
        summary: "Show one attempt, with the event that it carried",
        tags,
        params: attemptParams,
        response: {
          200: z.object({
            delivery: deliveryShape.extend({
              requestBody: z
                .string()
                .nullable()
                .describe("The event's JSON, which the `json` format sends byte for byte."),
            }),
          }),
        },
      },
    },
    async (request) => {
      const attempt = await attemptAt(db, await ownWebhook(db, request), request.params.deliveryId);
      return { delivery: { ...showDelivery(attempt), requestBody: attempt.payload } };
    },
  );

  resendRoutes(server, parts);

  server.post(
    "/webhooks/:id/ping",
    {
      config: { limit: pingLimit },
      schema: {
        summary: "Send a test event now; the answer says how the receiver took it",
        tags,
        params: webhookParams,
        response: { 200: z.object({ delivery: attemptShape }) },
      },
    },
    async (request) => {
      const endpoint = await ownWebhook(db, request);
      const type = "webhook.test";
      const body = { event: type, test: true, webhookId: endpoint.publicId, timestamp: clock() };
      const test = { type, payload: JSON.stringify(body) };
      return {
        delivery: showAttempt(await ping({ db, courier, channel: webhooks }, endpoint, test)),
      };
    },
  );
}
