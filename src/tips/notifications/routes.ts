import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { queryFlag, queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { countUnread, endpointsIn, listFeed } from "./feed.ts";
import { markAllRead, markRead } from "./mark-read.ts";
import { notificationShape, showNotification } from "./shapes.ts";

const tags = ["Notifications"];
const NOTIFICATION_ID = /^[1-9]\d{0,14}$/;
const MOST_IDS = 1000;

/** Needs a scope that requires a session. */
export function notificationRoutes(
  server: Server,
  { db, clock, vault }: { db: Db; clock: Clock; vault: Vault },
): void {
  server.get(
    "/notifications",
    {
      schema: {
        summary: "List your notifications, newest first",
        tags,
        querystring: z.object({
          limit: queryInteger(1, 100, 20),
          offset: queryOffset.describe("Ignored with a cursor, which is quicker for deep pages."),
          unread: queryFlag.default(false),
          cursor: z.string().min(1).optional(),
        }),
        response: {
          200: z.object({
            notifications: z.array(notificationShape),
            unreadCount: z.number().describe("Over all your notifications."),
            nextCursor: z.string().nullable(),
          }),
        },
      },
    },
    async ({ session: { accountId }, query: { limit, offset, unread, cursor } }) => {
      const start = cursor === undefined ? { offset } : { offset: 0, before: seqOf(cursor) };
      const [entries, unreadCount] = await Promise.all([
        listFeed(db, accountId, { ...start, unread, limit: limit + 1 }),
        countUnread(db, accountId),
      ]);
      const page = entries.slice(0, limit);
      const last = entries.length > limit ? page.at(-1) : undefined;
      const endpoints = await endpointsIn(db, page);
      return {
        notifications: page.map((entry) => showNotification(entry, endpoints, vault)),
        unreadCount,
        nextCursor: last ? Buffer.from(String(last.seq)).toString("base64url") : null,
      };
    },
  );

  server.post(
    "/notifications/read",
    {
      schema: {
        summary: "Mark some or all of your notifications as read",
        tags,
        body: z
          .object({
            notificationIds: z.array(z.string()).min(1).max(MOST_IDS).optional(),
            all: z.boolean().optional(),
          })
          .refine(
            ({ notificationIds, all }) => (notificationIds !== undefined) !== (all === true),
            "give either notificationIds or all: true",
          ),
        response: { 200: z.object({ markedRead: z.number().describe("How many were unread.") }) },
      },
    },
    async ({ session: { accountId }, body: { notificationIds } }) => {
      if (!notificationIds) return { markedRead: await markAllRead(db, accountId, clock()) };
      const seqs = notificationIds.filter((id) => NOTIFICATION_ID.test(id)).map(Number);
      return { markedRead: await markRead(db, accountId, seqs, clock()) };
    },
  );
}

function seqOf(cursor: string): number {
  const id = Buffer.from(cursor, "base64url").toString();
  if (NOTIFICATION_ID.test(id)) return Number(id);
  throw new ApiError(400, "INVALID_CURSOR", "cursor must be the nextCursor of an earlier page.");
}
