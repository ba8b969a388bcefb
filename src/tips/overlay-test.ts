import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Sessions } from "../accounts/sessions.ts";
import { publish } from "../delivery/events.ts";
import type { Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { Server } from "../platform/http/server.ts";
import { OVERLAY_TEST } from "./live.ts";

const MOST_A_MINUTE = 10;

/** The test is a stored event, so it reaches an overlay on any process, the way that a tip does. */
export function overlayTestRoute(
  server: Server,
  { db, clock, sessions }: { db: Db; clock: Clock; sessions: Sessions },
): void {
  sessions.require(server);
  server.post(
    "/overlay/test",
    {
      config: {
        limit: {
          bucket: "overlay-test",
          perMinute: MOST_A_MINUTE,
          code: "RATE_LIMITED",
          per: ({ session }) => session.accountId,
        },
      },
      schema: {
        summary: "Play a test alert on your stream overlay",
        description: "Sends `overlay.test` to the sockets that follow your slug, and nowhere else.",
        tags: ["Web app"],
        response: { 202: z.object({ eventId: z.string() }) },
      },
    },
    async ({ session }, reply) => {
      const id = randomUUID();
      const event = { id, type: OVERLAY_TEST, recipient: session.accountId, payload: "{}" };
      await db.transaction().execute((tx) => publish(tx, "tips", [event], clock()));
      return reply.status(202).send({ eventId: id });
    },
  );
}
