import { createHmac, timingSafeEqual } from "node:crypto";
import { Webhook } from "standardwebhooks";

const TOLERANCE_SECONDS = 300;

type Headers = Record<string, string>;

export interface Signatures {
  standard: boolean;
  novatip?: boolean;
  iln?: boolean;
  jorvi?: boolean;
}

export function hasStandardSignature(secret: string, body: string, headers: Headers): boolean {
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  }
}

export function hasNovatipSignature(secret: string, body: string, headers: Headers): boolean {
  const { "x-novatip-timestamp": timestamp = "", "x-novatip-signature": signature } = headers;
  return isFresh(timestamp) && isSigned(secret, `${timestamp}.${body}`, signature);
}

export function hasJorviSignature(secret: string, body: string, headers: Headers): boolean {
  const fields = new URLSearchParams(headers["jorvi-signature"]?.replaceAll(",", "&"));
  const timestamp = fields.get("t") ?? "";
  const signs = (digest: string) => isSigned(secret, `${timestamp}.${body}`, `sha256=${digest}`);
  return isFresh(timestamp) && fields.getAll("v1").some(signs);
}

export function hasIlnSignature(secret: string, body: string, headers: Headers): boolean {
  return isSigned(secret, body, headers["x-iln-signature"]);
}

function isFresh(timestamp: string): boolean {
  return Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS;
}

function isSigned(secret: string, text: string, signature = ""): boolean {
  const digest = createHmac("sha256", secret).update(text).digest("hex");
  const [given, expected] = [Buffer.from(signature), Buffer.from(`sha256=${digest}`)];
  return given.length === expected.length && timingSafeEqual(given, expected);
}
