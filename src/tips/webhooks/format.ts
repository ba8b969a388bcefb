import { z } from "zod";
import type { WebhookFormat } from "../../delivery/schema.ts";

export const webhookFormat = z.enum(["json", "discord", "slack"]);

const DISCORD_HOST = /(^|\.)discord(app)?\.com\.?$/;
const DISCORD_PATH = /^\/api\/(v\d+\/)?webhooks\/\d+\/[^/]+\/?$/;

/** Discord refuses any body but its own, so its URLs need not ask for it. */
export function chooseFormat(
  url: string,
  asked: z.infer<typeof webhookFormat> | undefined,
): WebhookFormat | null {
  if (asked !== undefined) return asked === "json" ? null : asked;
  if (!URL.canParse(url)) return null;
  const { hostname, pathname } = new URL(url);
  return DISCORD_HOST.test(hostname) && DISCORD_PATH.test(pathname) ? "discord" : null;
}

/** Undefined where it stays. One that was told from the old URL is told from the new one. */
export function formatAfterChange(
  old: { url: string | undefined; format: WebhookFormat | null },
  { url, format }: { url?: string; format?: z.infer<typeof webhookFormat> },
): WebhookFormat | null | undefined {
  if (format !== undefined) return chooseFormat("", format);
  const wasAsked = old.url !== undefined && chooseFormat(old.url, undefined) !== old.format;
  return url === undefined || wasAsked ? undefined : chooseFormat(url, undefined);
}
