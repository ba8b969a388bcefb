import { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { queryInteger } from "../../platform/http/fields.ts";
import { cursorField, nextCursorField, pageOf, positionIn } from "../../platform/http/paging.ts";
import type { Server } from "../../platform/http/server.ts";
import { alertsOf } from "../subscriptions/alerts.ts";
import { ownAddress } from "./access.ts";
import { addressParams, alertShape, showAlert } from "./shapes.ts";

const schema = {
  summary: "List an address's alerts, newest first, whether or not it subscribes",
  tags: ["Invoice subscriptions"],
  params: addressParams,
  querystring: z.object({
    limit: queryInteger(1, 200, 50),
    cursor: cursorField,
  }),
  response: { 200: z.object({ alerts: z.array(alertShape), nextCursor: nextCursorField }) },
};

export function alertRoutes(server: Server, { db }: { db: Db }): void {
  server.get("/alerts/:address", { schema }, async (request) => {
    const who = ownAddress(request, request.params.address);
    const { limit } = request.query;
    const found = await alertsOf(db, who, { limit: limit + 1, before: positionIn(request.query) });
    const { data: alerts, nextCursor } = pageOf(found, limit, ({ seq }) => seq, showAlert);
    return { alerts, nextCursor };
  });
}
