import { createHmac, timingSafeEqual } from "node:crypto";
import { Webhook } from "standardwebhooks";

const TOLERANCE_SECONDS = 300;

type Headers = Record<string, string>;

export function hasStandardSignature(secret: string, body: string, headers: Headers): boolean {
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  }
}

export function hasNovatipSignature(secret: string, body: string, headers: Headers): boolean {
  const { "x-novatip-timestamp": timestamp = "", "x-novatip-signature": signature = "" } = headers;
  const digest = createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex");
  const [given, expected] = [Buffer.from(signature), Buffer.from(`sha256=${digest}`)];
  const fresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS;
  return fresh && given.length === expected.length && timingSafeEqual(given, expected);
}
