import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { queryFlag, queryInteger, queryOffset } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { keyIn, opaqueCursor, pageOf } from "../../platform/http/paging.ts";
import { nonEmptyCursor } from "../books/shapes.ts";
import { countUnread, endpointsIn, listFeed } from "./feed.ts";
import { markAllRead, markRead } from "./mark-read.ts";
import { notificationShape, showNotification } from "./shapes.ts";

const tags = ["Notifications"];
const MOST_IDS = 1000;

const seqOfId = z
  .string()
  .regex(/^[1-9]\d{0,14}$/)
  .transform(Number);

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
          cursor: nonEmptyCursor,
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
      const start =
        cursor === undefined ? { offset } : { offset: 0, before: keyIn(cursor, seqOfId) };
      const [entries, unreadCount] = await Promise.all([
        listFeed(db, accountId, { ...start, unread, limit: limit + 1 }),
        countUnread(db, accountId),
      ]);
      const { data: page, nextCursor } = pageOf(entries, limit, ({ seq }) => opaqueCursor(seq));
      const endpoints = await endpointsIn(db, page);
      return {
        notifications: page.map((entry) => showNotification(entry, endpoints, vault)),
        unreadCount,
        nextCursor,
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
      const seqs = notificationIds.flatMap((id) => seqOfId.safeParse(id).data ?? []);
      return { markedRead: await markRead(db, accountId, seqs, clock()) };
    },
  );
}
