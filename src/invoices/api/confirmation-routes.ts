import { z } from "zod";
import { codeField } from "../../delivery/contacts/confirmations.ts";
import type { Server } from "../../platform/http/server.ts";
import { askAgain, CONTACT_RULES, type SubscriptionParts } from "../subscriptions/subscriptions.ts";
import { ownSubscription } from "./access.ts";
import { badRequest } from "./errors.ts";
import { idParams, successShape } from "./shapes.ts";

const tags = ["Invoice subscriptions"];

const confirmSchema = {
  summary: "Confirm a phone number with the code that was texted to it",
  tags,
  params: idParams,
  body: z.object({ code: codeField }),
  response: { 200: successShape },
};

const askAgainSchema = {
  summary: "Send an unconfirmed or unsubscribed destination a new link or code",
  tags,
  params: idParams,
  response: { 200: successShape },
};

export function confirmationRoutes(server: Server, parts: SubscriptionParts): void {
  const { db, vault, confirmations } = parts;

  server.post("/subscriptions/:id/confirmation", { schema: askAgainSchema }, async (request) => {
    const endpoint = await ownSubscription(db, request, request.params.id);
    const { channel, confirmed } = endpoint;
    if (confirmed || channel === "webhook") throw badRequest("It is confirmed already.");
    await askAgain(parts, { ...endpoint, channel });
    return { success: true as const };
  });

  server.post("/subscriptions/:id/confirm", { schema: confirmSchema }, async (request) => {
    const endpoint = await ownSubscription(db, request, request.params.id);
    const { product, recipient, channel } = endpoint;
    if (channel !== "sms") throw badRequest("Only a phone number is confirmed with a code.");
    const contact = { product, recipient, channel, address: vault.open(endpoint.address) ?? "" };
    if (await confirmations.confirmByCode(contact, request.body.code, CONTACT_RULES)) {
      return { success: true as const };
    }
    throw badRequest("The code is wrong, used or too old.");
  });
}
