import { z } from "zod";
import type { Sessions } from "../../accounts/sessions.ts";
import type { Db } from "../../platform/database/database.ts";
import { queryInteger, queryOffset, rawAmount, timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { ownCreator } from "../creators/profiles.ts";
import { cursorAfter, eventIdOf } from "./cursor.ts";
import { listTips, readTotals } from "./reads.ts";

const tags = ["Analytics"];

const tipShape = z.object({
  id: z.string(),
  txHash: z.string(),
  fromAddress: z.string(),
  amount: rawAmount,
  message: z.string(),
  ledgerAt: timestamp,
  messageHidden: z.boolean(),
});

export function bookRoutes(server: Server, { db, sessions }: { db: Db; sessions: Sessions }): void {
  sessions.require(server);
  server.get(
    "/analytics/totals",
    {
      schema: {
        summary: "Count your tips, their sum and your supporters",
        tags,
        response: {
          200: z.object({
            totalTips: z.int(),
            totalAmountRaw: rawAmount,
            uniqueSupporters: z.int(),
          }),
        },
      },
    },
    async ({ session }) => readTotals(db, (await ownCreator(db, session)).book),
  );

  server.get(
    "/analytics/recent",
    {
      schema: {
        summary: "List your tips, newest first",
        tags,
        querystring: z.object({
          limit: queryInteger(1, 100, 20),
          offset: queryOffset.describe("Ignored with a cursor."),
          cursor: z.string().trim().min(1).optional(),
        }),
        response: { 200: z.object({ tips: z.array(tipShape), nextCursor: z.string().nullable() }) },
      },
    },
    async ({ session, query: { limit, offset, cursor } }) => {
      const start = cursor === undefined ? { offset } : { before: eventIdOf(cursor) };
      const { book } = await ownCreator(db, session);
      const found = await listTips(db, book, { ...start, limit: limit + 1 });
      const last = found.length > limit ? found[limit - 1] : undefined;
      return { tips: found.slice(0, limit), nextCursor: last ? cursorAfter(last.eventId) : null };
    },
  );
}
