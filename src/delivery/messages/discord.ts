import type { Notice } from "./notice.ts";
import { cut, oneLine, printable, type Printable } from "./plain-text.ts";

/** Discord refuses an embed that is past any of these. */
const LONGEST = { title: 256, description: 4096, name: 256, value: 1024, url: 2048, embed: 6000 };
const NAME_WITH_TLD = /^([a-z\d-]+\.)+[a-z][a-z\d-]+$/;
const MOST_FIELDS = 25;
const LONGEST_APP_NAME = 80;
const INDIGO = 0x4f46e5;
const ZERO_WIDTH_SPACE = "\u200b";

interface Field {
  name: string;
  value: string;
  inline: true;
}

/** The JSON body for a Discord webhook. */
export function renderDiscord(notice: Notice, { appName }: { appName: string }): string {
  const { subject, paragraphs, quote, facts, link } = printable(notice);
  const title = fit(literal(subject), LONGEST.title);
  const blocks = [
    ...paragraphs.map((lines) => lines.map(literal)),
    quote.map((line) => `> ${literal(line)}`),
  ];
  const body = blocks.map((lines) => lines.join("\n")).join("\n\n");
  const description = fit(body.trimEnd(), LONGEST.description);
  // A footer is never read as Markdown.
  const footer = { text: cut(oneLine(appName), LONGEST_APP_NAME) };
  const room = LONGEST.embed - title.length - description.length - footer.text.length;
  const embed = {
    title,
    url: link && isLinkable(link.url) ? link.url : undefined,
    description: description || undefined,
    color: INDIGO,
    fields: fieldsWithin(room, facts),
    footer,
  };
  return JSON.stringify({ embeds: [embed], allowed_mentions: { parse: [] } });
}

/** Discord refuses the whole message for a link to a bare host name, such as `localhost`. */
function isLinkable(url: string): boolean {
  return url.length <= LONGEST.url && NAME_WITH_TLD.test(new URL(url).hostname);
}

function fieldsWithin(room: number, facts: Printable["facts"]): Field[] {
  const fields: Field[] = [];
  for (const [label, fact] of facts.slice(0, MOST_FIELDS)) {
    // Neither may be empty.
    const name = fit(literal(label), LONGEST.name) || ZERO_WIDTH_SPACE;
    const value = fit(literal(fact), LONGEST.value) || ZERO_WIDTH_SPACE;
    room -= name.length + value.length;
    if (room < 0) break;
    fields.push({ name, value, inline: true });
  }
  return fields;
}

/** A line that Discord shows as it is: no formatting, list, heading, mention or link. */
function literal(line: string): string {
  return line
    .replace(/[\\*_`~|<>[\]]|^-|(?<=^\d+)\.(?= )/g, "\\$&")
    .replace(/[@#]|:(?=\/\/)/g, `$&${ZERO_WIDTH_SPACE}`);
}

/** A cut between a backslash and what it escapes would leave the backslash showing. */
function fit(markdown: string, length: number): string {
  return cut(markdown, length).replace(/(\\[^.])|\\(?=\.{3}$)/g, "$1");
}
