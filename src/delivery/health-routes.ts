import { z } from "zod";
import { type CheckParts, type Finding, worst } from "../platform/health/check.ts";
import { shared } from "../platform/health/routes.ts";
import { timestamp } from "../platform/http/fields.ts";
import type { Server } from "../platform/http/server.ts";
import { isConfigured, judgeChannel, providerProblem } from "./channel-check.ts";
import { CHANNEL_NAMES, type ChannelName } from "./schema.ts";

const channelHealth = z.object({
  channel: z.enum(CHANNEL_NAMES),
  status: z
    .enum(["ok", "failing", "blocked", "not_configured"])
    .describe("`blocked`: the provider refuses our settings. `failing`: any other fault."),
  problem: z.string().optional().describe("What the operator has to fix."),
  since: timestamp.optional(),
  warning: z.string().optional().describe("What goes wrong although the channel can send."),
});

type ChannelHealth = z.output<typeof channelHealth>;

export function channelHealthRoutes(server: Server, parts: CheckParts): void {
  const schema = {
    summary: "Can each channel send?",
    tags: ["Health"],
    response: {
      200: z.object({ status: z.enum(["ok", "degraded"]), channels: z.array(channelHealth) }),
    },
  };
  const readers = CHANNEL_NAMES.map((channel) => {
    const judge = shared(() => judgeChannel(channel, parts), parts.clock);
    return () => healthOf(channel, judge, parts);
  });
  server.get("/health/channels", { schema }, async () => {
    const channels = await Promise.all(readers.map((read) => read()));
    const isDegraded = channels.some(({ status }) => status === "blocked" || status === "failing");
    return { status: isDegraded ? ("degraded" as const) : ("ok" as const), channels };
  });
}

async function healthOf(
  channel: ChannelName,
  judge: () => Promise<Finding[]>,
  parts: CheckParts,
): Promise<ChannelHealth> {
  if (!isConfigured(channel, parts.settings)) return { channel, status: "not_configured" };
  const blocked = await providerProblem(parts.db, channel);
  if (blocked) return { channel, status: "blocked", ...blocked };
  const findings = await judge();
  const level = worst(findings);
  const text = findings.map((finding) => finding.text).join(" ");
  if (level === "fault") return { channel, status: "failing", problem: text };
  return { channel, status: "ok", warning: level === "warning" ? text : undefined };
}
