import { createHmac } from "node:crypto";
import { createSigner, createVerifier } from "fast-jwt";
import type { z } from "zod";

/** Signs what we send to people, so that links and codes need no table. */
export class Signer {
  readonly #secret: string;
  readonly #sign: (claims: object) => string;
  readonly #open: (token: string) => unknown;

  constructor(secret: string) {
    this.#secret = secret;
    // With no time of issue, a retried mail carries the very same link.
    this.#sign = createSigner({ key: secret, algorithm: "HS256", noTimestamp: true });
    this.#open = createVerifier({ key: secret, algorithms: ["HS256"], ignoreExpiration: true });
  }

  /** Sessions are signed with the same secret; `purpose` is what keeps this from being one. */
  token(claims: { purpose: string } & Record<string, unknown>): string {
    return this.#sign(claims);
  }

  /** Undefined unless we signed it and it has this shape. Any expiry is the caller's to check. */
  open<Claims>(token: string, shape: z.ZodType<Claims>): Claims | undefined {
    try {
      return shape.parse(this.#open(token));
    } catch {
      return undefined;
    }
  }

  digest(...parts: (string | number)[]): Buffer {
    return createHmac("sha256", this.#secret).update(JSON.stringify(parts)).digest();
  }
}
