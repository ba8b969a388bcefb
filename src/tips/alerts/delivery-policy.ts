import { DIGEST, type Digest } from "../../delivery/digests/digest.ts";
import { endpointWordings } from "../../delivery/endpoints/wording.ts";
import type { Notice } from "../../delivery/messages/notice.ts";
import type { DeliveryPolicy } from "../../delivery/policy.ts";
import { HOUR } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { count, money, readableTime, shortAddress, tokenAmount } from "../../platform/words.ts";
import { novatipHeaders } from "../webhooks/headers.ts";

/** What the templates read of a tip's webhook body. */
interface Tip {
  from: string;
  amountRaw: string;
  /** The creator's share, if the contract holds it because their wallet could not receive it. */
  heldRaw?: string;
  message: string;
  timestamp: string;
  token?: string;
}

const TEN_CENTS = 1_000_000n;

export function tipsDeliveryPolicy(settings: Settings): DeliveryPolicy {
  const app = settings.APP_NAME;
  const link = { label: "Open your dashboard", url: `${settings.APP_BASE_URL}/dashboard` };
  const withdraw = { label: "Withdraw it", url: `${link.url}/earnings` };

  /** `notice`, for tips of which the contract still has the creator's share. */
  function withHeldShare(notice: Notice, tips: string, held: string): Notice {
    const explanation =
      `Your wallet could not receive ${held}, so the contract is holding it for you. ` +
      "Add the trustline to your wallet, and withdraw it from your dashboard.";
    return {
      ...notice,
      subject: `${tips} came on ${app}, and ${held} is held for you`,
      paragraphs: [explanation, ...notice.paragraphs],
      link: withdraw,
      brief: `${app}: ${tips} came, and ${held} is held for you. Withdraw it from your dashboard.`,
    };
  }

  function tipNotice({ from, amountRaw, heldRaw, message, timestamp, token }: Tip): Notice {
    const sum = sumOf(amountRaw, token);
    const notice: Notice = {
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
    return heldRaw ? withHeldShare(notice, `A tip of ${sum}`, sumOf(heldRaw, token)) : notice;
  }

  function digestNotice(digest: Digest<Tip>): Notice {
    const { totalRaw, heldRaw = "0", latest } = digest;
    const tips = count(digest.count, "tip");
    const total = sumOf(totalRaw);
    const [first, last] = [digest.first, digest.last].map((time) => readableTime(new Date(time)));
    const top = digest.count > 1 && digest.largest;
    const largest = top ? `The largest was ${money(top.amountRaw)}` : "";
    const notice: Notice = {
      subject: `💸 You received ${tips} on ${app}!`,
      paragraphs: [
        `${total} in all, ${first === last ? `on ${first}` : `between ${first} and ${last}`}.`,
        top ? `${largest}, from ${shortAddress(top.from)}.` : "",
        digest.count > latest.length ? `These are the latest ${latest.length}.` : "",
      ],
      facts: latest.map((tip) => [shortAddress(tip.from), money(tip.amountRaw)]),
      link,
      brief: `${app}: you received ${tips}, ${total} in all.${largest && ` ${largest}.`}`,
    };
    return heldRaw === "0" ? notice : withHeldShare(notice, tips, sumOf(heldRaw));
  }

  return {
    headers: novatipHeaders,
    emailCap: { most: settings.EMAIL_MAX_PER_CREATOR_PER_HOUR, windowMs: HOUR },
    dustBelow: TEN_CENTS,
    templates: {
      "tip.received": tipNotice,
      "tip.received_other_token": tipNotice,
      "webhook.test": () => ({
        subject: `A test from ${app}`,
        paragraphs: ["Your tips will appear here."],
      }),
      [DIGEST]: digestNotice,
      ...endpointWordings(`${link.url}/webhooks`),
    },
  };
}

function sumOf(raw: string, otherToken?: string): string {
  return otherToken
    ? tokenAmount(raw, `of the token ${shortAddress(otherToken)}`)
    : `${money(raw)} USDC`;
}
