import { WebhookVerificationError } from "./verification-error.ts";

const ENCODED =
  /^whsec_(?=.)((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?)$/;

/**
 * Returns any secret in the form that Standard Webhooks libraries take: `whsec_` and the base64 of
 * its key. The key of a secret that is not in that form already is its text, in UTF-8.
 *
 * @throws {WebhookVerificationError} If the secret is empty or undefined.
 */
export function standardSecret(secret: string): string {
  if (!secret) throw new WebhookVerificationError("missing_secret", "No secret was given.");
  const [, encoded] = ENCODED.exec(secret) ?? [];
  const key = encoded === undefined ? Buffer.from(secret) : Buffer.from(encoded, "base64");
  return `whsec_${key.toString("base64")}`;
}
