import { z } from "zod";
import type { PingEvent } from "../../client/construct-event.ts";
import type { Channel } from "../../delivery/channel.ts";
import type { Courier } from "../../delivery/courier.ts";
import { attemptAt, attemptParams, webhookParams } from "../../delivery/endpoints/own-webhook.ts";
import { ping, pingId } from "../../delivery/endpoints/ping.ts";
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
import { queryFlag } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { pageOf, pageQuery, pageShape, positionIn } from "../paging.ts";
import { ownEndpoints } from "./own-endpoints.ts";

const tags = ["Billing webhooks"];
const path = "/webhook_endpoints/:id";

/** Needs a scope that requires a merchant. */
export function endpointDeliveryRoutes(
  server: Server,
  parts: { db: Db; clock: Clock; courier: Courier; webhooks: Channel },
): void {
  const { db, clock, courier, webhooks } = parts;

  server.get(
    `${path}/deliveries`,
    {
      schema: {
        summary: "List an endpoint's attempts, newest first",
        tags,
        params: webhookParams,
        querystring: pageQuery.extend({ success: queryFlag.optional() }),
        response: { 200: pageShape(deliveryShape) },
      },
    },
    async (request) => {
      const endpoint = await ownEndpoints.find(db, request, request.params.id);
      const { limit, success } = request.query;
      const before = positionIn(request.query);
      const attempts = await listAttempts(db, endpoint.id, { success, before, limit: limit + 1 });
      return pageOf(attempts, limit, ({ id }) => id, showDelivery);
    },
  );

  server.get(
    `${path}/deliveries/:deliveryId`,
    {
      schema: {
        summary: "Show one attempt, with the body that it carried",
        tags,
        params: attemptParams,
        response: { 200: deliveryShape.extend({ requestBody: z.string().nullable() }) },
      },
    },
    async (request) => {
      const endpoint = await ownEndpoints.find(db, request, request.params.id);
      const attempt = await attemptAt(db, endpoint, request.params.deliveryId);
      return { ...showDelivery(attempt), requestBody: attempt.payload };
    },
  );

  resendRoutes(server, parts, { path, tags, own: ownEndpoints });

  server.post(
    `${path}/ping`,
    {
      config: { limit: ownEndpoints.limit("ping") },
      schema: {
        summary: "Send a test event now; the answer says how the receiver took it",
        tags,
        params: webhookParams,
        response: { 200: attemptShape },
      },
    },
    async (request) => {
      const endpoint = await ownEndpoints.find(db, request, request.params.id);
      const event: PingEvent = {
        id: pingId(),
        type: "webhook.test",
        createdAt: clock().toISOString(),
        data: { endpointId: endpoint.publicId },
      };
      const test = { id: event.id, type: event.type, payload: JSON.stringify(event) };
      return showAttempt(await ping({ db, courier, channel: webhooks }, endpoint, test));
    },
  );
}
