import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { queryInteger } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { deliveryKey, type Filters } from "../journal/filters.ts";
import { requeue } from "../journal/requeue.ts";
import { listDeliveries, listRequeues, type RecipientNames } from "./lists.ts";
import { measureQueue } from "./queue.ts";
import * as shapes from "./shapes.ts";
import { summarize } from "./summary.ts";
import { timeline } from "./timeline.ts";

const tags = ["Operator"];
const cursor = z.string().min(1).optional();

/** Needs a scope that requires the operator. */
export function journalRoutes(
  server: Server,
  parts: { db: Db; clock: Clock; recipients: RecipientNames },
): void {
  const { db, clock, recipients } = parts;

  async function withNames<Given extends Filters>(filters: Given): Promise<Given> {
    if (filters.search === undefined) return filters;
    return { ...filters, namedRecipients: await recipients.matching(db, filters.search) };
  }

  server.get(
    "/deliveries/summary",
    {
      schema: {
        summary: "Count the deliveries of each status",
        tags,
        response: { 200: shapes.summaryShape },
      },
    },
    () => summarize(db, clock()),
  );

  server.get(
    "/deliveries/queue",
    {
      schema: {
        summary: "Count the pending deliveries of each channel",
        tags,
        response: { 200: shapes.queueShape },
      },
    },
    () => measureQueue(db, clock()),
  );

  server.get(
    "/deliveries/timeline",
    {
      schema: {
        summary: "Count what each channel delivered and failed, by hour or UTC day, oldest first",
        tags,
        querystring: z.object({
          step: z.enum(["hour", "day"]).default("hour"),
          count: queryInteger(1, 366, 24),
        }),
        response: { 200: shapes.timelineShape },
      },
    },
    ({ query }) => timeline(db, query, clock()),
  );

  server.get(
    "/deliveries",
    {
      schema: {
        summary: "List the deliveries of one status: pending oldest first, others newest first",
        tags,
        querystring: z.object({
          status: shapes.status,
          ...shapes.filters,
          limit: queryInteger(1, 1000, 50),
          cursor,
        }),
        response: { 200: shapes.deliveriesShape },
      },
    },
    async ({ query }) => listDeliveries(db, recipients, await withNames(query)),
  );

  server.post(
    "/deliveries/:id/requeue",
    {
      schema: {
        summary: "Send one failed delivery again, with a fresh budget of attempts",
        tags,
        params: z.object({ id: z.string() }),
        body: z.object({ operator: shapes.operatorName }),
        response: { 200: shapes.requeuedShape },
      },
    },
    async ({ params, body }) => {
      const key = deliveryKey(params.id);
      const requeued =
        key && (await requeue(parts, key, { role: "operator", name: body.operator }));
      if (requeued) return { requeued };
      throw new ApiError(404, "DELIVERY_NOT_FOUND", "No failed delivery has this id.");
    },
  );

  server.post(
    "/deliveries/requeue",
    {
      schema: {
        summary: "Send again the failed deliveries that match every filter, or all of them",
        tags,
        // Strict, since a misspelt filter that was ignored would send more than was meant.
        body: z
          .strictObject({
            operator: shapes.operatorName,
            ...shapes.filters,
            all: z.literal(true).optional(),
          })
          .refine(
            ({ all, reason, channel, product, since, search }) =>
              all ?? reason ?? channel ?? product ?? since ?? search,
            "give reason, channel, product, since or search, or else all",
          ),
        response: { 200: shapes.requeuedShape },
      },
    },
    async ({ body }) => ({
      requeued: await requeue(parts, await withNames(body), {
        role: "operator",
        name: body.operator,
      }),
    }),
  );

  server.get(
    "/requeues",
    {
      schema: {
        summary: "List who sent which deliveries again, newest first",
        tags,
        querystring: z.object({ limit: queryInteger(1, 100, 20), cursor }),
        response: { 200: shapes.requeuesShape },
      },
    },
    ({ query }) => listRequeues(db, query),
  );
}
