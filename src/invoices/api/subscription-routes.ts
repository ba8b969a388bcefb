import { z } from "zod";
import { generateSecret } from "../../delivery/channels/webhook/signature.ts";
import { endpointsOf } from "../../delivery/endpoints/endpoints.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import { choiceField, ignoredField, storableText } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { partyAddress } from "../../platform/stellar-address.ts";
import {
  destinationField,
  parseDestination,
  subscribe,
  unsubscribe,
  type SubscriptionParts,
} from "../subscriptions/subscriptions.ts";
import { TRIGGERS } from "../triggers/payload.ts";
import { noSuchSubscription, ownAddress, ownSubscription } from "./access.ts";
import { badRequest } from "./errors.ts";
import { limitByAddressAndChannel, type LimitParts } from "./limits.ts";
import {
  addressParams,
  showSubscription,
  showSubscriptions,
  subscriptionShape,
  successShape,
} from "./shapes.ts";

const tags = ["Invoice subscriptions"];

const subscribeSchema = {
  summary: "Subscribe a destination to an address's invoices",
  description:
    "An email address or number sent with a session gets a confirmation first. One that is " +
    "subscribed already keeps its id and gains the triggers. A webhook that repeats one, secret included, is that one.",
  tags,
  body: z.object({
    stellar_address: partyAddress,
    channel: choiceField(CHANNEL_NAMES),
    destination: storableText.describe("An email address, a phone number or a URL."),
    triggers: z.array(choiceField(TRIGGERS)).min(1),
    webhook_secret: storableText.max(256).nullish().describe("Generated if left out."),
    fallback: z.boolean().default(false).describe("Use it only when the others have failed."),
    // ILN's proof of ownership. Here a token is the proof.
    challenge_nonce: ignoredField,
    signature: ignoredField,
  }),
  response: {
    201: z.object({
      subscription: subscriptionShape.extend({ webhook_secret: z.string().optional() }),
    }),
  },
};

const unsubscribeSchema = {
  summary: "Delete a subscription by its id, or all of an address's to one destination",
  description: "An inbox or number that has several ids loses them all.",
  tags,
  body: z.object({
    id: z.int().optional(),
    address: partyAddress.optional(),
    destination: storableText.optional(),
  }),
  response: { 200: successShape },
};

const listSchema = {
  summary: "List an address's subscriptions, oldest first",
  tags,
  params: addressParams,
  response: { 200: z.object({ subscriptions: z.array(subscriptionShape) }) },
};

export function subscriptionRoutes(server: Server, parts: SubscriptionParts & LimitParts): void {
  const { db, vault, settings } = parts;
  const preValidation = limitByAddressAndChannel(server, parts);

  server.post("/subscribe", { schema: subscribeSchema, preValidation }, async (request, reply) => {
    const { body, caller } = request;
    const { channel, fallback } = body;
    const who = ownAddress(request, body.stellar_address);
    const destination = parseDestination(channel, body.destination, settings);

    const secret = channel === "webhook" ? body.webhook_secret || generateSecret() : undefined;
    const triggers = [...new Set(body.triggers)];
    const wanted = { ...who, channel, destination, triggers, secret, fallback };
    const endpoint = await subscribe(parts, { ...wanted, trusted: caller === "operator" });
    const subscription = { ...(await showSubscription(parts, endpoint)), webhook_secret: secret };
    return reply.status(201).send({ subscription });
  });

  server.delete("/unsubscribe", { schema: unsubscribeSchema }, async (request) => {
    const { id, address, destination } = request.body;
    let count: number;
    if (id !== undefined) {
      const owner = await ownSubscription(db, request, id);
      count = await unsubscribe(parts, owner, (each) => each.id === owner.id);
    } else if (address !== undefined && destination !== undefined) {
      count = await unsubscribe(parts, ownAddress(request, address), (each) => {
        const clean =
          destinationField(each.channel, settings).safeParse(destination).data ?? destination;
        return vault.open(each.address) === clean;
      });
    } else {
      throw badRequest("Send an id, or an address and a destination.");
    }
    return count > 0 ? { success: true as const } : noSuchSubscription();
  });

  server.get("/subscriptions/:address", { schema: listSchema }, async (request) => {
    const endpoints = await endpointsOf(db, ownAddress(request, request.params.address));
    return { subscriptions: await showSubscriptions(parts, endpoints) };
  });
}
