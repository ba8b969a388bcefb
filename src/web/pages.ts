import type { FastifyReply, FastifyRequest } from "fastify";
import type { Db } from "../platform/database/database.ts";
import type { Server } from "../platform/http/server.ts";
import { slugParams } from "../tips/creators/shapes.ts";
import { appConfig, type ConfigContext } from "./config.ts";
import { creatorPreview } from "./creator-preview.ts";
import { sendDocument } from "./document.ts";

/** The paths of `web/app/routes.tsx`. They are listed, so that no API's 404 turns into a page. */
const PATHS = {
  always: ["/", "/admin", "/admin/*"],
  tips: [
    "/onboarding",
    "/dashboard",
    "/dashboard/*",
    "/overlay/:slug",
    "/checkout/:id",
    "/memberships",
  ],
  invoices: ["/invoices", "/invoices/*"],
};

const schema = { hide: true };

export function pageRoutes(server: Server, context: ConfigContext & { db: Db }): void {
  const { db, settings } = context;
  const config = () => appConfig(server, context);
  const general = { title: settings.APP_NAME, description: "Payments on Stellar." };
  const { tips, invoices } = config().products;

  /** A program that asks for an unknown path gets the API's error, and a browser a page. */
  function notFound({ headers }: FastifyRequest, reply: FastifyReply): unknown {
    if (headers.accept?.includes("text/html")) {
      return sendDocument(reply.status(404), config(), { ...general, title: "Page not found" });
    }
    reply.callNotFound();
    return reply;
  }

  const unlimited = { schema, config: { limit: false as const } };
  const paths = [...PATHS.always, ...(tips ? PATHS.tips : []), ...(invoices ? PATHS.invoices : [])];
  for (const path of paths) {
    server.get(path, unlimited, (_request, reply) => sendDocument(reply, config(), general));
  }
  server.get("/sandbox", unlimited, (request, reply) =>
    config().sandbox ? sendDocument(reply, config(), general) : notFound(request, reply),
  );
  if (!tips) return;

  const limit = { bucket: "page", perMinute: settings.RESOLVE_RATE_LIMIT, code: "RATE_LIMITED" };
  server.get("/:slug", { schema, config: { limit } }, async (request, reply) => {
    const { data: params } = slugParams.safeParse(request.params);
    const preview = params && (await creatorPreview(db, settings, params.slug));
    return preview ? sendDocument(reply, config(), preview) : notFound(request, reply);
  });
}
