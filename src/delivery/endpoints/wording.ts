import type { Notice } from "../messages/notice.ts";
import type { EndpointNotice } from "./health.ts";

/** It leaves the URL out: that may hold a secret, and mail is no place for one. */
export function pausedNotice(
  { endpointId, statusCode }: EndpointNotice,
  link?: Notice["link"],
): Notice {
  const cause = statusCode === 410 ? "answered that it is gone" : "has only failed for five days";
  return {
    subject: "One of your webhooks was paused",
    paragraphs: [
      `It ${cause}. Its events are kept for seven days, and are sent as soon as you resume it.`,
    ],
    facts: [
      ["Webhook", endpointId],
      ["Last answer", statusCode === null ? "none" : `HTTP ${statusCode}`],
    ],
    link,
  };
}
