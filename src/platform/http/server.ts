import {
  IncomingMessage,
  maxHeaderSize,
  ServerResponse,
  type OutgoingHttpHeaders,
} from "node:http";
import { Socket } from "node:net";
import cors from "@fastify/cors";
import Fastify, {
  LogController,
  type FastifyBaseLogger,
  type FastifyInstance,
  type RawReplyDefaultExpression,
  type RawRequestDefaultExpression,
  type RawServerDefault,
} from "fastify";
import { serializerCompiler, type ZodTypeProvider } from "fastify-type-provider-zod";
import helmet from "helmet";
import type { Redis } from "ioredis";
import { SECOND, type Clock } from "../clock.ts";
import type { Settings } from "../config/settings.ts";
import { ApiError } from "./api-error.ts";
import { connectRedis, Counters } from "./counters.ts";
import { refuseUnreadableRequest, replyWithError } from "./error-reply.ts";
import { enforceLimits, RATE_LIMIT_HEADERS } from "./rate-limits.ts";
import { validateInput } from "./validation.ts";

declare module "fastify" {
  interface FastifyInstance {
    /** What rate limits count with. For budgets that `config: { limit }` cannot express. */
    counters: Counters;
    redis: Redis | undefined;
  }
}

/** Fastify, with zod schemas that validate, type and document each route. */
export type Server = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

const LARGEST_BODY_BYTES = 64 * 1024;
const SHUTDOWN_GRACE = 20 * SECOND;

export async function createServer({
  settings,
  clock,
  log,
}: {
  settings: Settings;
  clock: Clock;
  log: FastifyBaseLogger;
}): Promise<Server> {
  const server = Fastify({
    loggerInstance: log,
    // Request lines would put tokens from query strings in the log.
    logController: new LogController({ disableRequestLogging: true }),
    trustProxy: (_address, hop) => hop < settings.TRUST_PROXY,
    bodyLimit: LARGEST_BODY_BYTES,
    requestTimeout: settings.REQUEST_TIMEOUT_MS,
    connectionTimeout: settings.CONNECTION_TIMEOUT_MS,
    routerOptions: {
      ignoreTrailingSlash: true,
      // A long parameter is left to its route's schema, whose refusal names it.
      maxParamLength: maxHeaderSize,
    },
    frameworkErrors: replyWithError,
    clientErrorHandler: refuseUnreadableRequest,
  }).withTypeProvider<ZodTypeProvider>();

  validateInput(server);
  server.setSerializerCompiler(serializerCompiler);
  server.setErrorHandler(replyWithError);
  server.setNotFoundHandler(() => {
    throw new ApiError(404, "NOT_FOUND", "There is no such route.");
  });
  acceptEmptyJsonBodies(server);
  closeWithoutLingering(server);
  sendSecurityHeaders(server);
  await server.register(cors, {
    origin:
      settings.NODE_ENV !== "production" ||
      settings.CORS_ALLOWED_ORIGINS.map((url) => new URL(url).origin),
    credentials: true,
    methods: ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"],
    exposedHeaders: ["Content-Disposition", ...RATE_LIMIT_HEADERS],
  });

  const redis = settings.REDIS_URL ? await connectRedis(settings.REDIS_URL, log) : undefined;
  server.addHook("onClose", () => redis?.disconnect());
  server.decorate("redis", redis);
  server.decorate("counters", new Counters(clock, redis));
  // After CORS, so that a browser can read a 429 and a preflight costs nothing.
  await enforceLimits(server, { settings, clock });
  return server;
}

/** Clients send `Content-Type: application/json` on requests that have no body. */
function acceptEmptyJsonBodies(server: Server): void {
  const parseJson = server.getDefaultJsonParser("error", "error");
  server.addContentTypeParser<string>(
    "application/json",
    { parseAs: "string" },
    (request, body, done) => (body === "" ? done(null) : void parseJson(request, body, done)),
  );
}

/** Node would wait out the keep-alive of every connection that was busy when closing began. */
function closeWithoutLingering(server: Server): void {
  server.addHook("preClose", (done) => {
    const http = server.server;
    const timers = [
      setInterval(() => http.closeIdleConnections(), 50).unref(),
      setTimeout(() => http.closeAllConnections(), SHUTDOWN_GRACE).unref(),
    ];
    http.once("close", () => timers.forEach(clearTimeout));
    done();
  });
}

/** Adds routes under `prefix`, in a scope of their own: hooks added there apply to them alone. */
export function mount(server: Server, prefix: string, routes: (scope: Server) => unknown): void {
  const plugin = async (scope: Server): Promise<void> => {
    await routes(scope);
  };
  void server.register(plugin, { prefix });
}

/** A route may replace any of them. */
function sendSecurityHeaders(server: Server): void {
  const headers = helmetHeaders();
  server.addHook("onRequest", (_request, reply, done) => {
    reply.headers(headers);
    done();
  });
}

/** Helmet is asked once, about a blank request. Its Fastify plugin sets it up anew for each one. */
function helmetHeaders(): OutgoingHttpHeaders {
  const response = new ServerResponse(new IncomingMessage(new Socket()));
  const setHeaders = helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: { defaultSrc: ["'none'"], frameAncestors: ["'none'"] },
    },
  });
  setHeaders(response.req, response, () => undefined);
  return { ...response.getHeaders() };
}
