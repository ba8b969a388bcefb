import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { Settings } from "../../platform/config/settings.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { errorSchema } from "../../platform/http/error-reply.ts";
import { mount, type Server } from "../../platform/http/server.ts";
import type { Notice } from "../messages/notice.ts";
import { PAGE_CSP, renderPage } from "../messages/page.ts";
import type { Confirmations, ContactRules } from "./confirmations.ts";
import { stopEmail, UNSUBSCRIBE_PATH, whoseLink, type UnsubscribeParts } from "./unsubscribing.ts";
import { pages } from "./wording.ts";

// Mail scanners open links, so a page only shows a button, and the button's POST acts.

type ShowPage = (reply: FastifyReply, notice: Notice, button?: string) => FastifyReply;

const tags = ["Email links"];
const querystring = z.object({ token: z.string().trim().min(1).max(2048) });
const html = { "text/html": { schema: z.string() } };
const refused = { content: { ...html, "application/json": { schema: errorSchema } } };

export function confirmationRoutes(
  server: Server,
  { confirmations, settings }: { confirmations: Confirmations; settings: Settings },
  rules: ContactRules,
): void {
  const show = pageSender(settings);
  const verified = z.object({ verified: z.literal(true) });
  const response = {
    200: { content: { ...html, "application/json": { schema: verified } } },
    400: refused,
  };
  const addRoute = (scope: Server, method: "GET" | "POST", url: string): void => {
    const isPage = method === "GET" && url === rules.path;
    const summary = `${isPage ? "Ask whether to confirm" : "Confirm"} an email address`;
    scope.route({
      method,
      url,
      // Fastify would answer HEAD by running this handler.
      exposeHeadRoute: isPage,
      schema: { summary, tags, querystring, response },
      async handler(request, reply) {
        const browser = acceptsHtml(request);
        if (isPage || (browser && method === "GET")) return show(reply, pages.confirm, "Confirm");
        const done = await confirmations.confirmByLink(request.query.token, rules);
        if (browser)
          return show(reply.status(done ? 200 : 400), done ? pages.confirmed : pages.spent);
        if (done) return reply.send({ verified: true });
        throw new ApiError(400, "INVALID_EMAIL_VERIFICATION_TOKEN", pages.spent.subject);
      },
    });
  };
  forGetAndPost(server, (scope, method) => {
    addRoute(scope, method, rules.path);
    if (rules.apiPath) addRoute(scope, method, rules.apiPath);
  });
}

export function unsubscribeRoutes(
  server: Server,
  parts: UnsubscribeParts & { settings: Settings },
): void {
  const show = pageSender(parts.settings);
  const summaries = {
    GET: "Ask whether to stop email",
    POST: "Stop email, in one click (RFC 8058)",
  };
  const response = {
    200: { content: html },
    400: refused,
  };
  forGetAndPost(server, (scope, method) => {
    scope.route({
      method,
      url: UNSUBSCRIBE_PATH,
      schema: { summary: summaries[method], tags, querystring, response },
      // A mailbox provider sends these for all of its users, from a few addresses.
      config: { limit: { bucket: "unsubscribe", perMinute: 600, code: "TOO_MANY_REQUESTS" } },
      async handler(request, reply) {
        const who = whoseLink(parts.signer, request.query.token);
        if (!who && acceptsHtml(request)) return show(reply.status(400), pages.broken);
        if (!who) throw new ApiError(400, "INVALID_UNSUBSCRIBE_TOKEN", pages.broken.subject);
        if (method === "GET") return show(reply, pages.unsubscribe, "Unsubscribe");
        await stopEmail(parts, who);
        return show(reply, pages.unsubscribed);
      },
    });
  });
}

function forGetAndPost(
  server: Server,
  addRoute: (scope: Server, method: "GET" | "POST") => void,
): void {
  mount(server, "", (scope) => {
    // A one-click POST is URL-encoded or multipart, and says nothing that the URL does not.
    scope.addContentTypeParser("*", { parseAs: "buffer" }, (_request, _body, done) => done(null));
    addRoute(scope, "GET");
    addRoute(scope, "POST");
  });
}

function acceptsHtml(request: FastifyRequest): boolean {
  return request.headers.accept?.includes("text/html") ?? false;
}

export function pageSender({ APP_NAME: appName }: Settings): ShowPage {
  return (reply, notice, button) =>
    reply
      .type("text/html; charset=utf-8")
      .headers({ "content-security-policy": PAGE_CSP, "cache-control": "no-store" })
      .send(renderPage(notice, { appName, button }));
}
