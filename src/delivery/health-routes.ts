import { z } from "zod";
import type { Db } from "../platform/database/database.ts";
import { timestamp } from "../platform/http/fields.ts";
import type { Server } from "../platform/http/server.ts";
import { CHANNEL_NAMES, type ChannelName } from "./schema.ts";

const channelHealth = z.object({
  channel: z.enum(CHANNEL_NAMES),
  status: z.enum(["ok", "blocked", "not_configured"]),
  problem: z.string().optional().describe("What the operator has to fix."),
  since: timestamp.optional(),
});

export function channelHealthRoutes(
  server: Server,
  { db, configured }: { db: Db; configured: ChannelName[] },
): void {
  const schema = {
    summary: "Can each channel send?",
    tags: ["Health"],
    response: {
      200: z.object({ status: z.enum(["ok", "degraded"]), channels: z.array(channelHealth) }),
    },
  };
  server.get("/health/channels", { schema }, async () => {
    const problems = await db.selectFrom("channelProblems").selectAll().execute();
    const channels = CHANNEL_NAMES.map((channel): z.output<typeof channelHealth> => {
      if (!configured.includes(channel)) return { channel, status: "not_configured" };
      const problem = problems.find((each) => each.channel === channel);
      return problem ? { ...problem, status: "blocked" } : { channel, status: "ok" };
    });
    const blocked = channels.some(({ status }) => status === "blocked");
    return { status: blocked ? ("degraded" as const) : ("ok" as const), channels };
  });
}
