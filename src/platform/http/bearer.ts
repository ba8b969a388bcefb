import { hash, timingSafeEqual } from "node:crypto";
import type { FastifyRequest } from "fastify";

export function bearerToken(request: FastifyRequest): string | undefined {
  return /^bearer\s+(\S+)\s*$/i.exec(request.headers.authorization ?? "")?.[1];
}

/** Compares digests, so that the time taken reveals neither the secret nor its length. */
export function isSameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => hash("sha256", text, "buffer");
  return timingSafeEqual(digest(given), digest(expected));
}
