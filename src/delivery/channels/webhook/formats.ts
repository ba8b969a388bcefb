import { renderDiscord } from "../../messages/discord.ts";
import type { Notice } from "../../messages/notice.ts";
import { renderSlack } from "../../messages/slack.ts";
import type { WebhookFormat } from "../../schema.ts";

/** A chat service, which refuses any body but its own. */
interface ChatFormat {
  host: RegExp;
  path: RegExp;
  render(notice: Notice, options: { appName: string }): string;
  /** The statuses by which it says that the webhook is deleted, forbidden or mistyped. */
  gone: number[];
}

export const chatFormats: Record<WebhookFormat, ChatFormat> = {
  discord: {
    host: /(^|\.)discord(app)?\.com\.?$/,
    path: /^\/api\/(v\d+\/)?webhooks\/\d+\/[^/]+\/?$/,
    render: renderDiscord,
    // Discord bans senders that keep trying.
    gone: [401, 404, 410],
  },
  slack: {
    host: /^hooks\.slack(-gov)?\.com\.?$/,
    // Its `/triggers` and `/workflows` take the caller's own JSON.
    path: /^\/services\//,
    render: renderSlack,
    gone: [403, 404, 410],
  },
};

/** Null for a URL that belongs to no chat service. */
export function formatOfUrl(url: string): WebhookFormat | null {
  if (!URL.canParse(url)) return null;
  const { hostname, pathname } = new URL(url);
  const formats = Object.entries(chatFormats) as [WebhookFormat, ChatFormat][];
  return (
    formats.find(([, { host, path }]) => host.test(hostname) && path.test(pathname))?.[0] ?? null
  );
}
