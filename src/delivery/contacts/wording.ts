import type { Outcome } from "../channel.ts";
import type { Notice } from "../messages/notice.ts";

// A stranger may get these, so they hold nothing that the person who asked for them could choose.

export function confirmationLink(appName: string, url: string): Notice {
  return {
    subject: `Confirm your ${appName} notification email`,
    paragraphs: [
      `Someone asked ${appName} to send notifications to this address. The link works for 24 hours.`,
      "If that was not you, ignore this message, and you will get no notifications.",
    ],
    link: { label: "Confirm this address", url },
  };
}

export function confirmationCode(appName: string, code: string): Notice {
  const subject = `${code} is your ${appName} confirmation code.`;
  return { subject, paragraphs: [], brief: subject };
}

/** For whoever entered the address. The provider's own words are for the operator. */
export function whyNotSent(address: string, { verdict }: Outcome): string {
  const notSent = "The confirmation was not sent.";
  if (verdict.kind === "blocked" || verdict.kind === "set-aside") {
    return `${notSent} This server cannot send there until its operator changes its set-up.`;
  }
  if (verdict.kind !== "failed") return `${notSent} Try again later.`;
  return /\P{ASCII}/u.test(address)
    ? `${notSent} This server's mail provider takes no accents or other non-English letters before the @. Use another address.`
    : `${notSent} Check the destination.`;
}

function page(subject: string, paragraph: string): Notice {
  return { subject, paragraphs: [paragraph] };
}

/** What the links in mail lead to. */
export const pages = {
  confirm: page("Get notifications at this address?", "You can stop them from any message."),
  confirmed: page("Your address is confirmed", "You can close this page."),
  spent: page(
    "This link is invalid, used or over a day old",
    "If your address is not confirmed yet, enter it again to get a new link.",
  ),
  unsubscribe: page("Stop these emails?", "Your other notifications go on as before."),
  unsubscribed: page(
    "You will get no more of these emails",
    "To get them again, turn them on in your notification settings.",
  ),
  broken: page("This link is incomplete or invalid", "Try the one in a newer message."),
};
