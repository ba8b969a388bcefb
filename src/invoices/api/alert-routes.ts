import { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { queryInteger } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { alertsOf } from "../subscriptions/alerts.ts";
import { ownAddress } from "./access.ts";
import { addressParams, alertShape, numberInText, showAlert } from "./shapes.ts";

const schema = {
  summary: "List an address's alerts, newest first, whether or not it subscribes",
  tags: ["Invoice subscriptions"],
  params: addressParams,
  querystring: z.object({
    limit: queryInteger(1, 200, 50),
    cursor: numberInText.optional().describe("The `nextCursor` of the page before."),
  }),
  response: { 200: z.object({ alerts: z.array(alertShape), nextCursor: z.string().nullable() }) },
};

export function alertRoutes(server: Server, { db }: { db: Db }): void {
  server.get("/alerts/:address", { schema }, async (request) => {
    const who = ownAddress(request, request.params.address);
    const { limit, cursor } = request.query;
    const found = await alertsOf(db, who, { limit: limit + 1, before: cursor });
    const page = found.slice(0, limit);
    const nextCursor = found.length > limit ? String(page.at(-1)?.seq) : null;
    return { alerts: page.map(showAlert), nextCursor };
  });
}
