import { IncomingMessage, ServerResponse, type OutgoingHttpHeaders } from "node:http";
import { Socket } from "node:net";
import helmet from "helmet";
import type { Server } from "./server.ts";

/** A route may replace any of them. */
export function sendSecurityHeaders(server: Server): void {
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
