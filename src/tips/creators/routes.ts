import { z } from "zod";
import type { Sessions } from "../../accounts/sessions.ts";
import { AnswerCache, type CacheContext } from "../../platform/http/answer-cache.ts";
import { mount, type Server } from "../../platform/http/server.ts";
import { slugIsAvailable } from "./availability.ts";
import { ownProfileRoutes, type OwnProfileContext } from "./own-routes.ts";
import { creatorBySlug } from "./profiles.ts";
import { handle, slugParams } from "./shapes.ts";
import { publicCreatorShape, showPublicCreator } from "./views.ts";

const tags = ["Creators"];

export function creatorRoutes(
  server: Server,
  context: OwnProfileContext & CacheContext & { sessions: Sessions },
): void {
  const { db, sessions } = context;
  const profiles = new AnswerCache(context);

  server.get(
    "/creators/:slug",
    {
      schema: {
        summary: "Read a creator's public profile",
        tags,
        params: slugParams,
        response: { 200: z.object({ creator: publicCreatorShape }) },
      },
    },
    ({ params }, reply) =>
      profiles.answer(reply, async () => ({
        creator: await showPublicCreator(db, await creatorBySlug(db, params.slug)),
      })),
  );

  server.get(
    "/creators/check/:slug",
    {
      schema: {
        summary: "Is this slug free?",
        description: "With a session, the answer is for that wallet. A bad token counts as none.",
        tags,
        params: z.object({ slug: handle }),
        response: { 200: z.object({ slug: z.string(), available: z.boolean() }) },
      },
    },
    async (request) => {
      const { slug } = request.params;
      return { slug, available: await slugIsAvailable(context, slug, await sessions.of(request)) };
    },
  );

  mount(server, "", (scope) => {
    sessions.require(scope);
    ownProfileRoutes(scope, context);
  });
}
