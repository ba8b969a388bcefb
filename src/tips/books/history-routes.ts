import type { Readable } from "node:stream";
import { z } from "zod";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { AnswerCache, type CacheContext } from "../../platform/http/answer-cache.ts";
import { queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { creatorBySlug, ownCreator } from "../creators/profiles.ts";
import { slugParams } from "../creators/shapes.ts";
import { csvOfTips } from "./csv.ts";
import { asPublic, pageOfTips } from "./reads.ts";
import { nonEmptyCursor, ownTipShape, publicTipShape } from "./shapes.ts";

interface HistoryContext {
  db: Db;
  settings: Pick<Settings, "CSV_EXPORT_RATE_LIMIT" | "PUBLIC_RECENT_RATE_LIMIT">;
}

const nextCursor = z.string().nullable();

const csvFile = z.custom<Readable>().meta({ type: "string" });

export function historyRoutes(server: Server, { db, settings }: HistoryContext): void {
  server.get(
    "/recent",
    {
      schema: {
        summary: "List your tips, newest first",
        tags: ["Analytics"],
        querystring: z.object({
          limit: queryInteger(1, 100, 20),
          offset: queryOffset.describe("Ignored with a cursor."),
          cursor: nonEmptyCursor,
        }),
        response: { 200: z.object({ tips: z.array(ownTipShape), nextCursor }) },
      },
    },
    async ({ session, query }) => {
      const { book } = await ownCreator(db, session);
      return pageOfTips(db, book, { ...query, withPayments: true });
    },
  );

  server.get(
    "/export",
    {
      // Fastify would answer HEAD by reading the whole history and dropping it.
      exposeHeadRoute: false,
      config: {
        limit: {
          bucket: "csv-export",
          perMinute: settings.CSV_EXPORT_RATE_LIMIT,
          code: "CSV_EXPORT_RATE_LIMITED",
          per: ({ session }) => session.accountId,
        },
      },
      schema: {
        summary: "Download all your tips as CSV",
        tags: ["Analytics"],
        response: { 200: { content: { "text/csv": { schema: csvFile } } } },
      },
    },
    async ({ session }, reply) => {
      const creator = await ownCreator(db, session);
      return reply
        .type("text/csv; charset=utf-8")
        .header("cache-control", "no-store")
        .header("content-disposition", `attachment; filename="${creator.slug}-tip-history.csv"`)
        .send(csvOfTips(db, creator));
    },
  );
}

export function publicFeedRoute(server: Server, context: HistoryContext & CacheContext): void {
  const { db, settings } = context;
  const feeds = new AnswerCache(context, {
    headers: { "cache-control": "public, max-age=15" },
  });

  server.get(
    "/public/:slug/recent",
    {
      config: {
        limit: {
          bucket: "public-recent",
          perMinute: settings.PUBLIC_RECENT_RATE_LIMIT,
          code: "PUBLIC_RECENT_RATE_LIMITED",
        },
      },
      schema: {
        summary: "List a creator's tips, newest first",
        tags: ["Public"],
        params: slugParams,
        querystring: z.object({ limit: queryInteger(1, 50, 20), cursor: nonEmptyCursor }),
        response: { 200: z.object({ tips: z.array(publicTipShape), nextCursor }) },
      },
    },
    ({ params, query }, reply) =>
      feeds.answer(reply, async () => {
        const { book } = await creatorBySlug(db, params.slug);
        const page = await pageOfTips(db, book, query);
        return { ...page, tips: page.tips.map(asPublic) };
      }),
  );
}
