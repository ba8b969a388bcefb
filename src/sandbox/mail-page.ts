import type { FastifyReply } from "fastify";
import { ApiError } from "../platform/http/api-error.ts";

/** As in a mail client: styles apply, nothing runs or loads, and links open in a new tab. */
const POLICY = [
  "default-src 'none'",
  "style-src 'unsafe-inline'",
  "frame-ancestors 'self'",
  "sandbox allow-popups allow-popups-to-escape-sandbox",
].join("; ");

export function sendMail(reply: FastifyReply, html: string | undefined): FastifyReply {
  if (html === undefined) throw new ApiError(404, "NOT_FOUND", "The inbox has no such mail.");
  return reply
    .type("text/html; charset=utf-8")
    .headers({ "content-security-policy": POLICY, "cross-origin-opener-policy": "unsafe-none" })
    .send(html.replace("<head>", '<head><base target="_blank">'));
}
