import { errors } from "undici";
import { PrivateAnswerError, UnresolvedNameError } from "./resolver.ts";

export interface Answered {
  kind: "answered";
  statusCode: number;
  body: string;
  location?: string;
  retryAfter?: string;
}

export interface Refused {
  kind: "refused";
  reason: string;
}

export type PostResult = Answered | Refused | { kind: "unreachable"; reason: string };

/** We gave the request up ourselves. The message is fit for the endpoint's owner. */
export class AbandonedError extends Error {}

const CLOSED_CODES = new Set(["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"]);

export function isClosedByPeer({ code = "" }: NodeJS.ErrnoException): boolean {
  return CLOSED_CODES.has(code);
}

export function failureOf(error: Error): PostResult {
  return error instanceof PrivateAnswerError
    ? { kind: "refused", reason: error.message }
    : { kind: "unreachable", reason: reasonOf(error) };
}

/** Node's own messages name the address that was dialled, so only their codes are passed on. */
function reasonOf(error: NodeJS.ErrnoException): string {
  if (error instanceof AbandonedError || error instanceof UnresolvedNameError) return error.message;
  if (error instanceof errors.HTTPParserError) return "The answer was not valid HTTP.";
  if (isClosedByPeer(error)) return "The connection was closed without an answer.";
  const code = error.code ?? error.name;
  if (code === "ECONNREFUSED") return "The connection was refused.";
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) return `The TLS certificate was not accepted (${code}).`;
  if (/SSL|TLS|EPROTO/.test(code)) return `The TLS handshake failed (${code}).`;
  return `The request failed (${code}).`;
}
