import { z } from "zod";
import type { Sessions } from "../../accounts/sessions.ts";
import type { Server } from "../../platform/http/server.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { claimSlug, type ClaimContext } from "./claim.ts";
import {
  creatorShape,
  jarIdField,
  profileText,
  showCreator,
  slugField,
  splitsField,
} from "./shapes.ts";

const tags = ["Creators"];

export function creatorRoutes(
  server: Server,
  context: ClaimContext & { vault: Vault; sessions: Sessions },
): void {
  context.sessions.require(server);
  server.post(
    "/creators/claim",
    {
      schema: {
        summary: "Claim a slug and the jar of the same name, once",
        tags,
        body: z.object({
          slug: slugField,
          jarId: jarIdField.optional(),
          displayName: profileText(80),
          bio: profileText(300),
          splits: splitsField.default([]),
        }),
        response: { 201: z.object({ creator: creatorShape }) },
      },
    },
    async ({ session, body }, reply) => {
      const creator = await claimSlug(context, session, body);
      return reply.status(201).send({ creator: showCreator(creator, context.vault) });
    },
  );
}
