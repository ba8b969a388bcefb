import { DIGEST, type Digest } from "../../delivery/digests/digest.ts";
import { ENDPOINT_PAUSED, type EndpointNotice } from "../../delivery/endpoints/health.ts";
import { pausedNotice } from "../../delivery/endpoints/wording.ts";
import type { Notice } from "../../delivery/messages/notice.ts";
import type { Voice } from "../../delivery/voice.ts";
import { formatAmount } from "../../platform/amount.ts";
import { HOUR } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { readableTime, shortAddress } from "../../platform/words.ts";
import { DECIMALS } from "../indexing/announcement.ts";
import { novatipHeaders } from "../webhooks/headers.ts";

/** What the wordings read of a tip's webhook body. */
interface Tip {
  from: string;
  amount: string;
  message: string;
  timestamp: string;
  token?: string;
}

export function tipsVoice(settings: Settings): Voice {
  const app = settings.APP_NAME;
  const link = { label: "Open your dashboard", url: `${settings.APP_BASE_URL}/dashboard` };

  function tipNotice({ from, amount, message, timestamp, token }: Tip): Notice {
    const sum = token ? `${amount} of the token ${shortAddress(token)}` : `$${amount} USDC`;
    return {
      subject: `💸 You received ${sum} on ${app}!`,
      paragraphs: [],
      quote: message,
      facts: [
        ["From", shortAddress(from)],
        ["Time", readableTime(new Date(timestamp))],
      ],
      link,
      // A stranger's words would arrive under our number, and an emoji doubles a text's price.
      brief: `${app}: you received ${sum} from ${from.slice(0, 4)}...${from.slice(-4)}.`,
    };
  }

  function digestNotice({ count, totalRaw, first, last, latest }: Digest<Tip>): Notice {
    const tips = count === 1 ? "1 tip" : `${count.toLocaleString("en-US")} tips`;
    const total = `$${formatAmount(BigInt(totalRaw), DECIMALS)} USDC`;
    const period = `${readableTime(new Date(first))} and ${readableTime(new Date(last))}`;
    return {
      subject: `💸 You received ${tips} on ${app}!`,
      paragraphs: [
        `${total} in all, between ${period}.`,
        ...(count > latest.length ? [`These are the latest ${latest.length}.`] : []),
      ],
      facts: latest.map((tip) => [shortAddress(tip.from), `$${tip.amount}`]),
      link,
      brief: `${app}: you received ${tips}, ${total} in all.`,
    };
  }

  return {
    headers: novatipHeaders,
    emailCap: { most: settings.EMAIL_MAX_PER_CREATOR_PER_HOUR, windowMs: HOUR, overflow: "digest" },
    wordings: {
      "tip.received": tipNotice,
      "tip.received_other_token": tipNotice,
      "webhook.test": () => ({
        subject: `A test from ${app}`,
        paragraphs: ["Your tips will appear here."],
      }),
      [DIGEST]: digestNotice,
      [ENDPOINT_PAUSED]: (notice: EndpointNotice) => pausedNotice(notice, link),
    },
  };
}
