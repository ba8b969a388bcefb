import { z } from "zod";
import { codeField } from "../../delivery/contacts/fields.ts";
import type { Endpoint } from "../../delivery/endpoints/endpoints.ts";
import type { Server } from "../../platform/http/server.ts";
import { EMAIL_LINK, type SubscriptionParts } from "../subscriptions/subscriptions.ts";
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
  summary: "Send an unconfirmed destination a new link or code",
  tags,
  params: idParams,
  response: { 200: successShape },
};

export function confirmationRoutes(server: Server, parts: SubscriptionParts): void {
  const { db, vault, confirmations } = parts;
  const contactOf = ({ product, recipient, address }: Endpoint) => ({
    product,
    recipient,
    address: vault.open(address) ?? "",
  });

  server.post("/subscriptions/:id/confirmation", { schema: askAgainSchema }, async (request) => {
    const endpoint = await ownSubscription(db, request, request.params.id);
    const { channel, confirmed } = endpoint;
    if (confirmed || channel === "webhook") throw badRequest("It is confirmed already.");
    await confirmations.ask({ ...contactOf(endpoint), channel }, EMAIL_LINK);
    return { success: true as const };
  });

  server.post("/subscriptions/:id/confirm", { schema: confirmSchema }, async (request) => {
    const endpoint = await ownSubscription(db, request, request.params.id);
    const { channel } = endpoint;
    if (channel !== "sms") throw badRequest("Only a phone number is confirmed with a code.");
    if (await confirmations.confirmByCode({ ...contactOf(endpoint), channel }, request.body.code)) {
      return { success: true as const };
    }
    throw badRequest("The code is wrong, used or too old.");
  });
}
