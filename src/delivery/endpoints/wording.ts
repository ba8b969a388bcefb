import { readableTime } from "../../platform/words.ts";
import type { Notice, Template } from "../messages/notice.ts";
import {
  ENDPOINT_FAILING,
  ENDPOINT_GAVE_UP,
  ENDPOINT_PAUSED,
  type EndpointNotice,
} from "./health.ts";

/** The templates of `ENDPOINT_ALERTS`. `url` is the page that lists the reader's webhooks. */
export function endpointWordings(url: string): Record<string, Template> {
  const link = { label: "See your webhooks", url };
  return {
    [ENDPOINT_FAILING]: (notice: EndpointNotice) => failingNotice(notice, link),
    [ENDPOINT_GAVE_UP]: (notice: EndpointNotice) => gaveUpNotice(notice, link),
    [ENDPOINT_PAUSED]: (notice: EndpointNotice) => pausedNotice(notice, link),
  };
}

function failingNotice(notice: EndpointNotice, link: Notice["link"]): Notice {
  return {
    subject: "One of your webhooks is failing",
    paragraphs: [
      "Every request to it has failed for a quarter of an hour or more. We keep retrying its " +
        "events, and will tell you if we have to give one up.",
    ],
    facts: factsOf(notice),
    link,
  };
}

function gaveUpNotice(notice: EndpointNotice, link: Notice["link"]): Notice {
  return {
    subject: "One of your webhooks has missed events",
    paragraphs: [
      notice.webhook?.pausedBy
        ? "It is paused, and we have stopped holding its oldest events for it."
        : "We could not deliver an event to it, and have stopped trying. More may follow.",
      "Once it works again, open it and resend all that it missed in one go.",
    ],
    facts: factsOf(notice),
    link,
  };
}

function pausedNotice(notice: EndpointNotice, link: Notice["link"]): Notice {
  const isGone = notice.webhook?.pausedBy === "gone" || notice.statusCode === 410;
  const cause = isGone ? "answered that it no longer exists" : "has only failed for five days";
  return {
    subject: "One of your webhooks was paused",
    paragraphs: [
      `It ${cause}. Its events are kept for seven days, and are sent as soon as you resume it.`,
    ],
    facts: factsOf(notice),
    link,
  };
}

function factsOf({ webhook, statusCode }: EndpointNotice): Notice["facts"] {
  const facts: Notice["facts"] = [];
  if (webhook?.createdAt) {
    const added = readableTime(new Date(webhook.createdAt));
    facts.push(["Webhook", `For ${webhook.product}, added ${added}`]);
  }
  if (statusCode !== null) facts.push(["Last answer", `HTTP ${statusCode}`]);
  return facts;
}
