import { randomBytes } from "node:crypto";
import { ApiError } from "../../platform/http/api-error.ts";

export const WELL_FORMED = /^[a-z0-9_-]{3,32}$/;
export const PLACEHOLDER = /^user_[0-9a-f]{8}$/;

/** A creator's page is at `/<slug>`, so no slug may be another top-level path, or pass for us. */
const RESERVED = new Set(
  `api v1 ws metrics health docs openapi sandbox inbox admin operator
   assets static _next dashboard onboarding settings login logout signin signout signup auth account
   checkout overlay embed memberships orders billing invoices earnings webhooks notifications
   subscribe unsubscribe subscriptions preferences analytics audit digest test-webhook confirm verify
   support help about terms privacy novatip ledgerbell`.split(/\s+/),
);

export function placeholderSlug(): string {
  return `user_${randomBytes(4).toString("hex")}`;
}

export function jarIdOf(slug: string): string {
  return `@${slug}`;
}

/** Why nobody can have this slug, if that is so. */
export function flawOf(slug: string): string | undefined {
  if (!WELL_FORMED.test(slug)) return "A name has 3 to 32 letters, digits, _ or -.";
  if (RESERVED.has(slug) || PLACEHOLDER.test(slug)) {
    return `The name "${slug}" is reserved. Choose another.`;
  }
  return undefined;
}

export function assertClaimable(slug: string): void {
  const flaw = flawOf(slug);
  if (flaw) throw new ApiError(400, "BAD_REQUEST", flaw);
}
