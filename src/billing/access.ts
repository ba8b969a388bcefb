import { accountOf, requireAccount, type Account, type AccountParts } from "../accounts/callers.ts";
import type { Server } from "../platform/http/server.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Set only in a scope given to `requireMerchant`. */
    merchant: Account;
  }
}

export function requireMerchant(scope: Server, parts: AccountParts): void {
  requireAccount(scope, parts);
  scope.decorateRequest("merchant", {
    getter() {
      return accountOf(this);
    },
  });
}
