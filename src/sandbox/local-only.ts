import type { FastifyReply, FastifyRequest } from "fastify";
import { ApiError } from "../platform/http/api-error.ts";

const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/**
 * An `onRequest` hook. Binding to loopback does not keep out a website that is open in the user's
 * browser: it could sign in, point a webhook at the user's network and read the answers. Its calls
 * carry its `Origin` or, once it has pointed its own name at 127.0.0.1, its `Host`.
 */
export function localOnly(
  { headers: { host = "", origin } }: FastifyRequest,
  _reply: FastifyReply,
  done: (error?: Error) => void,
): void {
  const callers = [`http://${host}`, ...(origin === undefined ? [] : [origin])];
  if (callers.every((caller) => LOOPBACK_ORIGIN.test(caller))) done();
  else done(new ApiError(403, "FORBIDDEN", "The sandbox answers only localhost and its pages."));
}

/** An `onRequest` hook that also keeps out the pages of other local servers. */
export function sameOriginOnly(
  { headers: { host = "", origin, "sec-fetch-site": site = "none" } }: FastifyRequest,
  _reply: FastifyReply,
  done: (error?: Error) => void,
): void {
  const isOwn =
    ["none", "same-origin"].includes(site) && [undefined, `http://${host}`].includes(origin);
  done(isOwn ? undefined : new ApiError(403, "FORBIDDEN", "This is for the sandbox's own page."));
}
