import type { FastifyRequest } from "fastify";
import type { Settings } from "../platform/config/settings.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { bearerToken, isSameSecret } from "../platform/http/bearer.ts";
import type { Server } from "../platform/http/server.ts";
import { loadKey } from "../platform/secrets/keys.ts";

/** Whoever holds one of the installation's own tokens. */
export class Operator {
  readonly #tokens: string[];

  constructor(...tokens: string[]) {
    this.#tokens = tokens;
  }

  sent(request: FastifyRequest): boolean {
    const given = bearerToken(request);
    return given !== undefined && this.#tokens.some((token) => isSameSecret(given, token));
  }

  /** Keeps every route of `scope` to the operator. Call it before adding the routes. */
  require(scope: Server): void {
    scope.addHook("onRoute", (route) => {
      route.schema = { ...route.schema, security: [{ admin: [] }] };
    });
    scope.addHook("onRequest", (request, _reply, done) => {
      const message = "This is for the operator. Send `Authorization: Bearer <ADMIN_TOKEN>`.";
      done(this.sent(request) ? undefined : new ApiError(401, "UNAUTHORIZED", message));
    });
  }
}

export async function loadOperator(settings: Settings, ...moreTokens: string[]): Promise<Operator> {
  return new Operator(await loadKey(settings, "ADMIN_TOKEN"), ...moreTokens);
}
