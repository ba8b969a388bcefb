import type { Sessions } from "../accounts/sessions.ts";
import { mount, type Server } from "../platform/http/server.ts";
import type { Vault } from "../platform/secrets/vault.ts";
import { analyticsRoutes } from "./books/routes.ts";
import type { ClaimContext } from "./creators/claim.ts";
import { creatorRoutes } from "./creators/routes.ts";

export function tipRoutes(
  server: Server,
  context: ClaimContext & { sessions: Sessions; vault: Vault },
): void {
  mount(server, "", (signedIn) => {
    context.sessions.require(signedIn);
    creatorRoutes(signedIn, context);
    analyticsRoutes(signedIn, context);
  });
}
