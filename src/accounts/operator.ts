import type { FastifyRequest } from "fastify";
import type { Settings } from "../platform/config/settings.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { bearerToken, isSameSecret } from "../platform/http/bearer.ts";
import type { Server } from "../platform/http/server.ts";
import { loadKey } from "../platform/secrets/keys.ts";
import { requireCaller, type Credential } from "./callers.ts";

/** Whoever holds one of the installation's own tokens. */
export class Operator implements Credential {
  readonly scheme = "admin";
  readonly #tokens: string[];

  constructor(...tokens: string[]) {
    this.#tokens = tokens;
  }

  identify(request: FastifyRequest): "operator" | undefined {
    const given = bearerToken(request);
    const isKnown = given !== undefined && this.#tokens.some((token) => isSameSecret(given, token));
    return isKnown ? "operator" : undefined;
  }

  refusal(): ApiError {
    const message = "This is for the operator. Send `Authorization: Bearer <ADMIN_TOKEN>`.";
    return new ApiError(401, "UNAUTHORIZED", message);
  }

  /** Keeps every route of `scope` to the operator. Call it before adding the routes. */
  require(scope: Server): void {
    requireCaller(scope, [this]);
  }
}

export async function loadOperator(settings: Settings, ...moreTokens: string[]): Promise<Operator> {
  return new Operator(await loadKey(settings, "ADMIN_TOKEN"), ...moreTokens);
}
