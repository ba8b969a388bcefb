import { isIPv4 } from "node:net";
import { errors } from "undici";
import { TunnelError } from "./proxy.ts";
import { PrivateAnswerError, UnresolvedNameError } from "./resolver.ts";

/** Why a post got no response. The endpoint's owner can read `reason`. */
export interface Failure {
  kind:
    | "unreachable"
    /** The address guard forbids the destination. */
    | "refused"
    /** This machine has run out of something. */
    | "shortage"
    /** The proxy takes nothing for anyone. */
    | "proxy-down"
    /** The proxy would not try this destination. */
    | "proxy-denied";
  reason: string;
}

/** We gave the request up ourselves. The message is fit for the endpoint's owner. */
export class AbandonedError extends Error {}

const CLOSED_CODES = new Set(["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"]);
const SHORTAGE_CODES = new Set(["EMFILE", "ENFILE", "ENOBUFS", "ENOMEM"]);

export function isClosedByPeer({ code = "" }: NodeJS.ErrnoException): boolean {
  return CLOSED_CODES.has(code);
}

export function failureOf(error: Error): Failure {
  if (error instanceof PrivateAnswerError) return { kind: "refused", reason: error.message };
  if (error instanceof TunnelError) return tunnelFailureOf(error);
  return shortageIn(error) ?? { kind: "unreachable", reason: reasonOf(error) };
}

function shortageIn(error: NodeJS.ErrnoException & { address?: string }): Failure | undefined {
  if (error instanceof AggregateError)
    return (error.errors as Error[]).map(shortageIn).find(Boolean);
  const { code = "", address = "" } = error;
  // For an IPv6 address the same code means that this machine has no IPv6, which no wait cures.
  const isOutOfPorts = code === "EADDRNOTAVAIL" && isIPv4(address);
  if (!isOutOfPorts && !SHORTAGE_CODES.has(code)) return undefined;
  return { kind: "shortage", reason: `The sender could not open another connection (${code}).` };
}

function tunnelFailureOf({ statusCode, cause }: TunnelError): Failure {
  if (statusCode === undefined) {
    const error = cause as Error;
    const reason = `Check the proxy in OUTBOUND_PROXY_URL. ${reasonOf(error)}`;
    // Some proxies hang up in place of a refusal.
    const kind = isClosedByPeer(error) ? "proxy-denied" : "proxy-down";
    return shortageIn(error) ?? { kind, reason };
  }
  if (statusCode === 407) {
    const reason =
      "Check the user name and password in OUTBOUND_PROXY_URL. The proxy refused them.";
    return { kind: "proxy-down", reason };
  }
  return statusCode >= 500
    ? { kind: "unreachable", reason: `The sender's proxy could not connect (${statusCode}).` }
    : {
        kind: "proxy-denied",
        reason: `Let the proxy in OUTBOUND_PROXY_URL open tunnels. It refused one (${statusCode}).`,
      };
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
