import { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { queryInteger, timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { recentAlerts } from "../subscriptions/alerts.ts";
import { TRIGGERS } from "../triggers/payload.ts";
import { ownAddress } from "./access.ts";
import { addressParams } from "./shapes.ts";

const alertShape = z.object({
  id: z.string().describe("The `eventId` of its frame on `/ws`."),
  trigger: z.enum(TRIGGERS),
  actor: z.enum(["freelancer", "payer", "lp"]),
  invoiceId: z.int(),
  subject: z.string(),
  message: z.string(),
  createdAt: timestamp,
});

const schema = {
  summary: "List an address's latest alerts, newest first, whether or not it subscribes",
  tags: ["Invoice subscriptions"],
  params: addressParams,
  querystring: z.object({ limit: queryInteger(1, 200, 50) }),
  response: { 200: z.object({ alerts: z.array(alertShape) }) },
};

export function alertRoutes(server: Server, { db }: { db: Db }): void {
  server.get("/alerts/:address", { schema }, async (request) => {
    const who = ownAddress(request, request.params.address);
    const alerts = await recentAlerts(db, who, request.query.limit);
    return {
      alerts: alerts.map(({ payload, ...stored }) => {
        const { trigger, actor, invoice, subject, message } = payload;
        return { ...stored, trigger, actor, invoiceId: invoice.id, subject, message };
      }),
    };
  });
}
