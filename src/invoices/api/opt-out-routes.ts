import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { pageSender } from "../../delivery/contacts/link-routes.ts";
import {
  stopEmail,
  whoseLink,
  type UnsubscribeParts,
} from "../../delivery/contacts/unsubscribing.ts";
import { pages } from "../../delivery/contacts/wording.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Server } from "../../platform/http/server.ts";
import { PRODUCT } from "../product.ts";
import {
  preferencesOf,
  updatePreferences,
  type PreferenceParts,
} from "../subscriptions/preferences.ts";
import { ownAddress } from "./access.ts";
import { addressParams, preferencesShape, showPreferences } from "./shapes.ts";

export interface OptOutParts extends UnsubscribeParts {
  settings: Settings;
}

const tags = ["Invoice preferences"];

const optedOut = z.object({
  success: z.literal(true),
  preferences: preferencesShape,
  message: z.string(),
});

const byAddressSchema = {
  summary: "Switch every channel off, and keep the subscriptions",
  tags,
  params: addressParams,
  response: { 200: optedOut },
};

const byTokenSchema = {
  summary: "Unsubscribe an inbox, with the token from a link in its mail",
  description: "The answer has `preferences` only with `INVOICES_OPEN_API`.",
  tags,
  params: z.object({ token: z.string() }),
  response: {
    200: {
      content: {
        "text/html": { schema: z.string() },
        "application/json": { schema: optedOut.partial({ preferences: true }) },
      },
    },
    400: z.object({ success: z.literal(false).optional(), error: z.string() }),
  },
};

export function optOutRoute(server: Server, parts: PreferenceParts): void {
  server.post("/preferences/:address/unsubscribe", { schema: byAddressSchema }, async (request) => {
    const who = ownAddress(request, request.params.address);
    const stored = await updatePreferences(parts, who, { channels: [], overrides: [] });
    const preferences = showPreferences(who.recipient, stored);
    return { success: true as const, preferences, message: "Every channel is switched off." };
  });
}

/** The token is all the proof that it needs. Give it a scope of its own. */
export function tokenOptOutRoute(scope: Server, parts: OptOutParts): void {
  const show = pageSender(parts.settings);
  // A one-click POST is a form, and says nothing that the URL does not.
  scope.addContentTypeParser("*", { parseAs: "buffer" }, (_request, _body, done) => done(null));

  const url = "/preferences/unsubscribe/token/:token";
  scope.post(url, { schema: byTokenSchema }, async (request, reply) => {
    const who = whoseLink(parts.signer, request.params.token);
    if (who?.product !== PRODUCT) {
      return reply.status(400).send({ success: false, error: pages.broken.subject });
    }
    await stopEmail(parts, who);
    if (!prefersJson(request)) return show(reply, pages.unsubscribed);
    // A link never expires, so its holder may have nothing to do with the address any more.
    const preferences = parts.settings.INVOICES_OPEN_API
      ? showPreferences(who.recipient, await preferencesOf(parts, who))
      : undefined;
    return reply.send({ success: true, preferences, message: pages.unsubscribed.subject });
  });
}

function prefersJson({ headers }: FastifyRequest): boolean {
  return /text\/html|application\/json/.exec(headers.accept ?? "")?.[0] === "application/json";
}
