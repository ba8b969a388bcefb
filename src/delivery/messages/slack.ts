import type { Notice } from "./notice.ts";
import { cut, oneLine, printable } from "./plain-text.ts";

/** Slack refuses a message that is past any of these. */
const LONGEST = { header: 150, text: 3000, field: 2000 };
const MOST_FIELDS = 10;
const LONGEST_LABEL = 200;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

interface PlainText {
  type: "plain_text";
  text: string;
  emoji: false;
}

/**
 * The JSON body for a Slack incoming webhook. Slack's markup has no escape for `*` or `_`, so all
 * but the link is `plain_text`, in which nothing is formatted and nobody is mentioned.
 */
export function renderSlack(notice: Notice, { appName }: { appName: string }): string {
  const { subject, paragraphs, quote, facts, link } = printable(notice);
  const quoted = quote.length > 0 ? [`“${quote.join("\n")}”`] : [];
  const body = [...paragraphs.map((lines) => lines.join("\n")), ...quoted].join("\n\n");
  const fields = facts
    .slice(0, MOST_FIELDS)
    .map(([label, value]) => plainText(`${label}: ${value}`, LONGEST.field));
  const anchor =
    link && `<${escape(link.url).replaceAll("|", "%7C")}|${fit(link.label, LONGEST_LABEL)}>`;
  const footer = oneLine(appName);
  // Slack refuses a block that is empty.
  const blocks = [
    subject && { type: "header", text: plainText(subject, LONGEST.header) },
    body && { type: "section", text: plainText(body, LONGEST.text) },
    fields.length > 0 && { type: "section", fields },
    anchor &&
      anchor.length <= LONGEST.text && {
        type: "section",
        text: { type: "mrkdwn", text: anchor, verbatim: true },
      },
    footer && { type: "context", elements: [plainText(footer, LONGEST_LABEL)] },
  ];
  return JSON.stringify({
    // Notifications show this in place of the blocks.
    text: fit(subject, LONGEST.text),
    mrkdwn: false,
    unfurl_links: false,
    blocks: blocks.filter(Boolean),
  });
}

function plainText(text: string, length: number): PlainText {
  return { type: "plain_text", text: fit(text, length), emoji: false };
}

function escape(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? character);
}

/** A cut within an entity would leave its start showing. */
function fit(text: string, length: number): string {
  return cut(escape(text), length).replace(/&[a-z]*(?=\.{3}$)/, "");
}
