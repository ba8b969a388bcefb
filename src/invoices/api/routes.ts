import { z } from "zod";
import { mount, type Server } from "../../platform/http/server.ts";
import { requireAccess, type AccessParts } from "./access.ts";
import { alertRoutes } from "./alert-routes.ts";
import { analyticsRoutes } from "./analytics-routes.ts";
import { confirmationRoutes } from "./confirmation-routes.ts";
import { dataRoutes } from "./data-routes.ts";
import { flattenErrors } from "./errors.ts";
import { limitByIp } from "./limits.ts";
import { optOutRoute, tokenOptOutRoute, type OptOutParts } from "./opt-out-routes.ts";
import { preferenceRoutes } from "./preference-routes.ts";
import { subscriptionRoutes } from "./subscription-routes.ts";
import { webhookRoutes, type WebhookParts } from "./webhook-routes.ts";

/** ILN's API. Give it a scope of its own. */
export function invoiceRoutes(api: Server, parts: AccessParts & WebhookParts & OptOutParts): void {
  flattenErrors(api);
  limitByIp(api, parts);

  mount(api, "", (scope) => tokenOptOutRoute(scope, parts));
  mount(api, "", (scope) => {
    requireAccess(scope, parts);
    alertRoutes(scope, parts);
    subscriptionRoutes(scope, parts);
    confirmationRoutes(scope, parts);
    webhookRoutes(scope, parts);
    preferenceRoutes(scope, parts);
    optOutRoute(scope, parts);
    dataRoutes(scope, parts);
  });
  mount(api, "", (scope) => {
    if (!parts.settings.INVOICES_OPEN_API) parts.operator.require(scope);
    analyticsRoutes(scope, parts);
  });
}

export function invoiceHealthRoute(server: Server): void {
  const alive = z.object({ status: z.literal("ok") });
  const schema = { summary: "Is the process alive?", tags: ["Health"], response: { 200: alive } };
  server.get("/health", { schema }, () => ({ status: "ok" as const }));
}
