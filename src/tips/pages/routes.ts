import { z } from "zod";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { AnswerCache, type CacheContext } from "../../platform/http/answer-cache.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { queryFlag, queryInteger, rawAmount, timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { asPublic, listTips } from "../books/reads.ts";
import { creatorBySlug } from "../creators/profiles.ts";
import { slugParams } from "../creators/shapes.ts";
import { publicCreatorShape, showPublicCreator } from "../creators/views.ts";
import { qrPng, qrSvg } from "./qr.ts";

interface PageContext extends CacheContext {
  db: Db;
  settings: Pick<
    Settings,
    "APP_BASE_URL" | "API_BASE_URL" | "RESOLVE_RATE_LIMIT" | "QR_RATE_LIMIT"
  >;
}

const tags = ["Pages"];

const RECENT_TIPS = 20;

const IMAGE_HEADERS = {
  "cache-control": "public, max-age=3600",
  // Other sites embed these images.
  "cross-origin-resource-policy": "cross-origin",
};

const pageShape = z.object({
  creator: publicCreatorShape,
  tipUrl: z.string(),
  qrSvgUrl: z.string(),
  qrPngUrl: z.string(),
  recentTips: z.array(
    z.object({
      id: z.string(),
      fromAddress: z.string(),
      amount: rawAmount,
      message: z.string().describe("Empty if the creator has hidden it."),
      ledgerAt: timestamp,
    }),
  ),
});

export function pageRoutes(server: Server, context: PageContext): void {
  const { db, settings } = context;
  const pages = new AnswerCache(context, {
    headers: { "cache-control": "public, max-age=60" },
  });
  const tipUrl = ({ slug }: { slug: string }): string => `${settings.APP_BASE_URL}/${slug}`;
  const qrLimit = { bucket: "qr", perMinute: settings.QR_RATE_LIMIT, code: "QR_RATE_LIMITED" };

  server.get(
    "/resolve/:slug",
    {
      config: {
        limit: {
          bucket: "resolve",
          perMinute: settings.RESOLVE_RATE_LIMIT,
          code: "RESOLVE_RATE_LIMITED",
        },
      },
      schema: {
        summary: "Get all that a creator's tip page shows",
        description: "Answers 409 `JAR_OWNED_BY_ANOTHER` while a tip would pay another wallet.",
        tags,
        params: slugParams,
        querystring: z.object({
          anyJar: queryFlag
            .default(false)
            .describe("Answer in that case too, for a client that checks `creator.jar.status`."),
        }),
        response: { 200: pageShape },
      },
    },
    ({ params, query }, reply) =>
      pages.answer(reply, async () => {
        const creator = await creatorBySlug(db, params.slug);
        const profile = await showPublicCreator(db, creator);
        // Novatip's clients know no status, and offer a tip to whichever jar this names.
        if (profile.jar.status === "owned_by_another" && !query.anyJar) {
          const message = `This page takes no tips: another wallet owns the jar ${creator.jarId}.`;
          throw new ApiError(409, "JAR_OWNED_BY_ANOTHER", message);
        }
        const tips = await listTips(db, creator.book, { limit: RECENT_TIPS });
        const qrSvgUrl = `${settings.API_BASE_URL}${server.prefix}/qr/${creator.slug}`;
        return {
          creator: profile,
          tipUrl: tipUrl(creator),
          qrSvgUrl,
          qrPngUrl: `${qrSvgUrl}/png`,
          recentTips: tips.map(asPublic),
        };
      }),
  );

  server.get(
    "/qr/:slug",
    {
      config: { limit: qrLimit },
      schema: {
        summary: "Get the QR code of a tip page, as SVG",
        tags,
        params: slugParams,
        response: { 200: { content: { "image/svg+xml": { schema: z.string() } } } },
      },
    },
    async ({ params }, reply) => {
      const svg = await qrSvg(tipUrl(await creatorBySlug(db, params.slug)));
      return reply.headers(IMAGE_HEADERS).type("image/svg+xml").send(svg);
    },
  );

  server.get(
    "/qr/:slug/png",
    {
      config: { limit: qrLimit },
      schema: {
        summary: "Download the QR code of a tip page, as PNG",
        tags,
        params: slugParams,
        querystring: z.object({ width: queryInteger(64, 2048, 512).describe("In pixels.") }),
        response: {
          200: {
            content: {
              "image/png": { schema: z.any().meta({ type: "string", format: "binary" }) },
            },
          },
        },
      },
    },
    async ({ params, query }, reply) => {
      const creator = await creatorBySlug(db, params.slug);
      const png = await qrPng(tipUrl(creator), query.width);
      return reply
        .headers(IMAGE_HEADERS)
        .header("content-disposition", `attachment; filename="${creator.slug}-qr-code.png"`)
        .type("image/png")
        .send(png);
    },
  );
}
