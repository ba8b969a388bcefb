import { z } from "zod";
import type { WebhookFormat } from "../../delivery/schema.ts";

export const webhookFormat = z.enum(["json", "discord"]);

const DISCORD_HOST = /(^|\.)discord(app)?\.com\.?$/;
const DISCORD_PATH = /^\/api\/(v\d+\/)?webhooks\/\d+\/[^/]+\/?$/;

/** Discord refuses any body but its own, so its URLs need not ask for it. */
export function chooseFormat(
  url: string,
  asked: z.infer<typeof webhookFormat> | undefined,
): WebhookFormat | null {
  if (asked !== undefined) return asked === "json" ? null : asked;
  const { hostname, pathname } = new URL(url);
  return DISCORD_HOST.test(hostname) && DISCORD_PATH.test(pathname) ? "discord" : null;
}
