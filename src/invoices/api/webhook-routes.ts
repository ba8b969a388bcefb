import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Channel } from "../../delivery/channel.ts";
import type { Sender } from "../../delivery/sender.ts";
import { resumeEndpoint, type Endpoint } from "../../delivery/endpoints/endpoints.ts";
import { ping } from "../../delivery/endpoints/ping.ts";
import { resendEvent, resendMissed } from "../../delivery/endpoints/resend.ts";
import { eventOfSend, webhookSends } from "../../delivery/endpoints/sends.ts";
import { resentShape } from "../../engine/endpoints/shapes.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { testMessage } from "../messages/test-message.ts";
import type { SubscriptionParts } from "../subscriptions/subscriptions.ts";
import { noSuchSubscription, ownSubscription, findOwnSubscription } from "./access.ts";
import { badRequest } from "./errors.ts";
import { limitByAddressAndChannel, type LimitParts } from "./limits.ts";
import {
  cappedCount,
  idParams,
  logShape,
  numberInText,
  showLog,
  showSubscription,
  subscriptionShape,
} from "./shapes.ts";

export interface WebhookParts extends SubscriptionParts, LimitParts {
  sender: Sender;
  webhooks: Channel;
}

const tags = ["Invoice subscriptions"];
const MOST_LOGS = 1000;

const logsSchema = {
  summary: "List a webhook's latest sends, newest first",
  tags,
  params: idParams,
  querystring: z.object({ limit: cappedCount(MOST_LOGS, MOST_LOGS) }),
  response: { 200: z.object({ logs: z.array(logShape) }) },
};

const testSchema = {
  summary: "Send a webhook a signed test, at once",
  tags,
  body: z.object({ id: z.int() }),
  response: {
    200: z.object({
      success: z.boolean(),
      statusCode: z.int().describe("200 for any success, and 500 if no answer came."),
    }),
  },
};

const resumeSchema = {
  summary: "Resume a paused webhook, which then gets what was kept for it",
  tags,
  params: idParams,
  response: { 200: z.object({ subscription: subscriptionShape }) },
};

const resendAllSchema = {
  summary: "Send a webhook again all that failed for good, or awaits a retry",
  tags,
  params: idParams,
  response: { 202: resentShape },
};

const resendOneSchema = {
  summary: "Send a webhook one entry of its log again",
  tags,
  params: idParams.extend({ logId: numberInText }),
  response: { 202: resentShape },
};

export function webhookRoutes(server: Server, parts: WebhookParts): void {
  const { db, clock } = parts;
  const preValidation = limitByAddressAndChannel(server, parts);

  async function ownWebhook(request: FastifyRequest, id: number): Promise<Endpoint> {
    const endpoint = await ownSubscription(db, request, id);
    if (endpoint.channel === "webhook") return endpoint;
    throw badRequest("This subscription is not a webhook.");
  }

  server.get("/subscriptions/:id/logs", { schema: logsSchema }, async (request) => {
    const endpoint = await findOwnSubscription(db, request, request.params.id);
    if (endpoint?.channel !== "webhook") return { logs: [] };
    const sends = await webhookSends(db, [endpoint], request.query.limit);
    return { logs: sends.map((send) => showLog(endpoint, send)) };
  });

  server.post("/test-webhook", { schema: testSchema, preValidation }, async (request) => {
    const endpoint = await ownWebhook(request, request.body.id);
    const message = testMessage(endpoint.recipient, clock());
    const { success, statusCode } = await ping(parts, endpoint, message);
    return { success, statusCode: success ? 200 : (statusCode ?? 500) };
  });

  server.post("/subscriptions/:id/resume", { schema: resumeSchema }, async (request) => {
    const { id } = await ownWebhook(request, request.params.id);
    const resumed = (await resumeEndpoint(db, id, clock())) ?? noSuchSubscription();
    return { subscription: await showSubscription(parts, resumed) };
  });

  server.post(
    "/subscriptions/:id/resend",
    { schema: resendAllSchema, preValidation },
    async (request, reply) => {
      const webhook = await ownWebhook(request, request.params.id);
      return reply.status(202).send({ resent: await resendMissed(parts, webhook) });
    },
  );

  server.post(
    "/subscriptions/:id/logs/:logId/resend",
    { schema: resendOneSchema, preValidation },
    async (request, reply) => {
      const webhook = await ownWebhook(request, request.params.id);
      const eventSeq = await eventOfSend(db, webhook, request.params.logId);
      if (eventSeq === undefined) {
        throw new ApiError(404, "NOT_FOUND", "This webhook's log has no such alert.");
      }
      return reply.status(202).send({ resent: await resendEvent(parts, [webhook], eventSeq) });
    },
  );
}
