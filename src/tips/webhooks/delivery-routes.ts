import { z } from "zod";
import type { Channel } from "../../delivery/channel.ts";
import type { Courier } from "../../delivery/courier.ts";
import { attemptAt, attemptParams, webhookParams } from "../../delivery/endpoints/own-webhook.ts";
import { ping } from "../../delivery/endpoints/ping.ts";
import { resendRoutes } from "../../delivery/endpoints/resend-routes.ts";
import {
  attemptShape,
  deliveryShape,
  showAttempt,
  showDelivery,
} from "../../delivery/endpoints/shapes.ts";
import { listAttempts } from "../../delivery/journal/attempts.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { queryFlag, queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { ownWebhooks } from "./own-webhook.ts";
import { aliases, withAliases } from "./shapes.ts";

const tags = ["Webhooks"];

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
        response: { 200: z.object({ deliveries: z.array(deliveryShape.extend(aliases)) }) },
      },
    },
    async (request) => {
      const { id } = await ownWebhooks.find(db, request, request.params.id);
      const attempts = await listAttempts(db, id, request.query);
      return { deliveries: attempts.map(showDelivery).map(withAliases) };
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
              ...aliases,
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
      const webhook = await ownWebhooks.find(db, request, request.params.id);
      const attempt = await attemptAt(db, webhook, request.params.deliveryId);
      return { delivery: { ...withAliases(showDelivery(attempt)), requestBody: attempt.payload } };
    },
  );

  resendRoutes(server, parts, { path: "/webhooks/:id", tags, own: ownWebhooks });

  server.post(
    "/webhooks/:id/ping",
    {
      config: { limit: ownWebhooks.limit("ping") },
      schema: {
        summary: "Send a test event now; the answer says how the receiver took it",
        tags,
        params: webhookParams,
        response: { 200: z.object({ delivery: attemptShape.extend(aliases) }) },
      },
    },
    async (request) => {
      const endpoint = await ownWebhooks.find(db, request, request.params.id);
      const type = "webhook.test";
      const body = { event: type, test: true, webhookId: endpoint.publicId, timestamp: clock() };
      const test = { type, payload: JSON.stringify(body) };
      const attempt = await ping({ db, courier, channel: webhooks }, endpoint, test);
      return { delivery: withAliases(showAttempt(attempt)) };
    },
  );
}
