import type { FastifyReply, FastifyRequest } from "fastify";
import type { Server } from "../platform/http/server.ts";
import { appConfig, type ConfigContext } from "./config.ts";
import { sendDocument, type Preview } from "./document.ts";

/** The paths of `web/app/routes.tsx`. They are listed, so that any other is a 404. */
const PATHS = {
  always: ["/", "/admin", "/admin/*"],
  tips: ["/onboarding", "/dashboard", "/dashboard/*", "/checkout/:id", "/memberships"],
  invoices: ["/invoices", "/invoices/*"],
};

const schema = { hide: true };

interface PageContext extends ConfigContext {
  /** That of the creator's page with this name, if there is one. */
  previewOf(name: string): Promise<Preview | undefined>;
}

/** Give it the root scope, as it also answers the paths that no route has. */
export function pageRoutes(server: Server, context: PageContext): void {
  const { settings } = context;
  const config = () => appConfig(server, context);
  const general = { title: settings.APP_NAME, description: "Payments on Stellar." };
  const { tips, invoices } = config().products;

  server.addHook("preHandler", (request, reply, done) => {
    if (request.is404 && wantsPage(request)) {
      sendDocument(reply.status(404), config(), { ...general, title: "Page not found" }).catch(
        done,
      );
    } else done();
  });

  const unlimited = { schema, config: { limit: false as const } };
  const paths = [...PATHS.always, ...(tips ? PATHS.tips : []), ...(invoices ? PATHS.invoices : [])];
  for (const path of paths) {
    server.get(path, unlimited, (_request, reply) => sendDocument(reply, config(), general));
  }
  server.get("/sandbox", unlimited, (_request, reply) =>
    config().sandbox ? sendDocument(reply, config(), general) : notFound(reply),
  );
  if (!tips) return;

  server.get("/overlay/:slug", unlimited, (_request, reply) =>
    sendDocument(reply, config(), { ...general, script: OVERLAY_WATCHDOG }),
  );

  const limit = { bucket: "page", perMinute: settings.RESOLVE_RATE_LIMIT, code: "RATE_LIMITED" };
  server.get<{ Params: { slug: string } }>(
    "/:slug",
    { schema, config: { limit } },
    async (request, reply) => {
      const preview = await context.previewOf(request.params.slug);
      return preview ? sendDocument(reply, config(), preview) : notFound(reply);
    },
  );
}

function notFound(reply: FastifyReply): FastifyReply {
  reply.callNotFound();
  return reply;
}

/** A program that asks for an unknown path gets the API's error, and a browser a page. */
function wantsPage({ method, url, headers }: FastifyRequest): boolean {
  const isApi = /^\/(api|v1)\//.test(url);
  return method === "GET" && !isApi && (headers.accept?.includes("text/html") ?? false);
}

/**
 * Reloads an overlay whose files did not arrive, since nobody is at its keyboard. It asks first:
 * a reload with the server down would put the browser's own error page on air.
 */
const OVERLAY_WATCHDOG = `
addEventListener("load", () => setInterval(() => {
  if (document.getElementById("overlay")) return;
  fetch(location.href).then(({ ok }) => ok && location.reload(), () => undefined);
}, 3000));`;
