import { z } from "zod";
import { DAY, later, type Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Server } from "../../platform/http/server.ts";
import { countSends, type Count } from "../analytics/counts.ts";
import { cappedCount } from "./shapes.ts";

const tags = ["Invoice analytics"];
const counts = z.record(z.string(), z.int());

const totalsSchema = {
  summary: "Count what was sent, by channel and by trigger",
  tags,
  response: { 200: z.object({ total: z.int(), byChannel: counts, byTrigger: counts }) },
};

const channelShape = z.object({
  channel: z.string(),
  sent: z.int(),
  failed: z.int().describe("Counted for webhooks alone."),
  successRate: z.number().describe("(sent − failed) / sent, and at least 0."),
});

const comparisonSchema = {
  summary: "Compare the channels that have sent anything",
  tags,
  response: { 200: z.object({ channels: z.array(channelShape) }) },
};

const trendsSchema = {
  summary: "Count what was sent on each UTC day, leaving out empty ones",
  tags,
  querystring: z.object({ days: cappedCount(30, 365) }),
  response: {
    200: z.object({ trends: z.array(z.object({ date: z.iso.date(), count: z.int() })) }),
  },
};

export function analyticsRoutes(server: Server, { db, clock }: { db: Db; clock: Clock }): void {
  server.get("/analytics", { schema: totalsSchema }, async () => {
    const byChannel = await countSends(db, "channel");
    return {
      total: byChannel.reduce((total, { sent }) => total + sent, 0),
      byChannel: sentByKey(byChannel),
      byTrigger: sentByKey(await countSends(db, "type")),
    };
  });

  server.get("/analytics/channel-comparison", { schema: comparisonSchema }, async () => ({
    channels: (await countSends(db, "channel")).map(({ key: channel, sent, ...count }) => {
      const failed = channel === "webhook" ? count.failed : 0;
      return { channel, sent, failed, successRate: Math.max(0, (sent - failed) / sent) };
    }),
  }));

  server.get("/analytics/trends", { schema: trendsSchema }, async ({ query }) => {
    const [firstDay = ""] = later(clock(), -query.days * DAY)
      .toISOString()
      .split("T");
    const days = (await countSends(db, "day")).filter(({ key }) => key >= firstDay);
    return { trends: days.map(({ key, sent }) => ({ date: key, count: sent })) };
  });
}

function sentByKey(counted: Count[]): Record<string, number> {
  return Object.fromEntries(counted.map(({ key, sent }) => [key, sent]));
}
