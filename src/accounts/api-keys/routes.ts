import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { storableText, timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import type { Sessions } from "../sessions.ts";
import { createApiKey, deleteApiKey, listApiKeys, MOST_API_KEYS } from "./api-keys.ts";

const tags = ["API keys"];

const apiKey = z.object({
  id: z.string(),
  name: z.string(),
  lastFour: z.string().describe("The end of the key, to recognise it by."),
  createdAt: timestamp,
  lastUsedAt: timestamp.nullable().describe("To the minute."),
});

/** These take a session only, so that a key which has leaked cannot make another. */
export function apiKeyRoutes(
  server: Server,
  { db, clock, sessions }: { db: Db; clock: Clock; sessions: Sessions },
): void {
  sessions.require(server);

  server.post(
    "/api-keys",
    {
      schema: {
        summary: "Create an API key",
        description: `The key is shown this once. An account can have ${MOST_API_KEYS}.`,
        tags,
        headers: z.looseObject({
          "idempotency-key": storableText
            .min(1)
            .max(255)
            .optional()
            .describe("For a lost answer: a repeat replaces the first key, if that is unused."),
        }),
        body: z.object({ name: storableText.trim().min(1).max(100) }),
        response: { 201: z.object({ apiKey: apiKey.extend({ key: z.string() }) }) },
      },
    },
    async ({ session: { accountId }, headers, body: { name } }, reply) => {
      const idempotencyKey = headers["idempotency-key"];
      const created = await createApiKey(db, { accountId, name, idempotencyKey }, clock());
      return reply.code(201).header("cache-control", "no-store").send({ apiKey: created });
    },
  );

  server.get(
    "/api-keys",
    {
      schema: {
        summary: "List your API keys",
        tags,
        response: { 200: z.object({ apiKeys: z.array(apiKey) }) },
      },
    },
    async ({ session }) => ({ apiKeys: await listApiKeys(db, session.accountId) }),
  );

  server.delete(
    "/api-keys/:id",
    {
      schema: {
        summary: "Delete an API key",
        description: "It stops working at once.",
        tags,
        params: z.object({ id: storableText.max(100) }),
        response: { 204: z.undefined() },
      },
    },
    async ({ session, params }, reply) => {
      if (!(await deleteApiKey(db, session.accountId, params.id))) {
        throw new ApiError(404, "API_KEY_NOT_FOUND", "You have no API key with this id.");
      }
      return reply.code(204).send();
    },
  );
}
