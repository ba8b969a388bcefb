import { z } from "zod";
import { emailAddress } from "../../delivery/channels/email/fields.ts";
import { phoneNumber } from "../../delivery/channels/sms/fields.ts";
import { storableText } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { setContacts, type ContactContext } from "../alerts/contacts.ts";
import { lookForJar } from "../../payments/jars/mirror.ts";
import { claimSlug, type ClaimContext } from "./claim.ts";
import { deleteCreator, type DeletionContext } from "./deletion.ts";
import { setMessageHidden } from "./moderation.ts";
import { ownCreator, updateCreator, type Creator } from "./profiles.ts";
import { renameSlug, type RenameContext } from "./rename.ts";
import { jarIdField, profileFields, slugField, splitsField } from "./shapes.ts";
import { creatorShape, showCreator } from "./views.ts";

export type OwnProfileContext = ClaimContext & RenameContext & ContactContext & DeletionContext;

const tags = ["Creators"];

const oneCreator = z.object({ creator: creatorShape });

/** `server` must require a session. */
export function ownProfileRoutes(server: Server, context: OwnProfileContext): void {
  const { db, clock } = context;
  const answer = async (creator: Creator): Promise<z.infer<typeof oneCreator>> => ({
    creator: await showCreator(context, creator),
  });

  server.post(
    "/creators/claim",
    {
      schema: {
        summary: "Claim a slug and the jar of the same name, once",
        description: "The same claim again changes nothing, and gets the same answer.",
        tags,
        body: z.object({
          slug: slugField,
          jarId: jarIdField.optional(),
          ...profileFields,
          splits: splitsField.default([]),
        }),
        response: { 201: oneCreator },
      },
    },
    async ({ session, body }, reply) =>
      reply.status(201).send(await answer(await claimSlug(context, session, body))),
  );

  server.get(
    "/creators/me",
    { schema: { summary: "Read your own profile", tags, response: { 200: oneCreator } } },
    async ({ session }) => {
      const creator = await ownCreator(db, session);
      if (creator.claimedAt) await lookForJar(context, creator.jarId);
      return answer(creator);
    },
  );

  server.patch(
    "/creators/me",
    {
      schema: {
        summary: "Edit your profile",
        description:
          "A field that is left out stays as it is, and null clears it. " +
          "A new email address gets a confirmation link, and a new phone number a code.",
        tags,
        body: z.object({
          ...profileFields,
          email: emailAddress.nullish(),
          phone: phoneNumber.nullish(),
        }),
        response: { 200: oneCreator },
      },
    },
    async ({ session, body: { email, phone, ...profile } }) => {
      await setContacts(context, session.accountId, { email, sms: phone });
      return answer(await updateCreator(db, session, profile, clock()));
    },
  );

  server.patch(
    "/creators/me/splits",
    {
      schema: {
        summary: "Set the splits that your profile shows",
        description: "This changes no payment: tips are divided by the jar's splits on chain.",
        tags,
        body: z.object({ splits: splitsField.min(1) }),
        response: { 200: oneCreator },
      },
    },
    async ({ session, body }) =>
      answer(await updateCreator(db, session, { splits: JSON.stringify(body.splits) }, clock())),
  );

  server.patch(
    "/creators/me/slug",
    {
      schema: {
        summary: "Move your page to another slug, keeping your jar",
        tags,
        body: z.object({ slug: slugField }),
        response: { 200: oneCreator },
      },
    },
    async ({ session, body }) => answer(await renameSlug(context, session, body.slug)),
  );

  server.delete(
    "/creators/me",
    {
      schema: { summary: "Delete your account, for good", tags, response: { 204: z.undefined() } },
    },
    async ({ session }, reply) => {
      await deleteCreator(context, session);
      return reply.status(204).send();
    },
  );

  server.patch(
    "/creators/tips/:tipId/message",
    {
      schema: {
        summary: "Hide a tip's message from everyone else, or show it again",
        tags,
        params: z.object({ tipId: storableText.trim() }),
        body: z.object({ hidden: z.boolean() }),
        response: {
          200: z.object({ tip: z.object({ id: z.string(), messageHidden: z.boolean() }) }),
        },
      },
    },
    async ({ session, params, body }) => {
      const tip = { id: params.tipId, messageHidden: body.hidden };
      await setMessageHidden(context, await ownCreator(db, session), tip);
      return { tip };
    },
  );
}
