import { expect } from "vitest";
import { renderDiscord } from "../../src/delivery/messages/discord.ts";
import { renderEmail } from "../../src/delivery/messages/email.ts";
import type { Notice } from "../../src/delivery/messages/notice.ts";
import { renderPage } from "../../src/delivery/messages/page.ts";
import { linesOf } from "../../src/delivery/messages/plain-text.ts";
import { renderSms } from "../../src/delivery/messages/sms.ts";

/** Means something in HTML, a mail header, Markdown, a template and a terminal. */
export const HOSTILE = [
  `"'><script>alert(1)</script><img src=x onerror=alert(1)></title>--> &lt;b&gt;`,
  "Bcc: eve@evil.example =?utf-8?q?x?=",
  "# **b** _i_ ~~s~~ ||s|| `c` \\ [a](https://evil.example) @everyone <@1> <#2> <t:3>",
  "- {{x}} ${x} $& \u0000\u001b[31m\u202e\u2028\ud800",
].join("\r\n");

const UNPRINTABLE = /[\p{Cc}\p{Surrogate}\u2028-\u202e\u2066-\u2069]/u;
const TAG = /<[^>]*>/g;
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&amp;": "&" };

/** Renders `notice` for every output, and asserts that none takes its text for anything else. */
export function expectStaysText(notice: Notice) {
  const tame = tamed(notice);
  const options = { appName: HOSTILE, button: HOSTILE, unsubscribeUrl: "https://app.example/u" };
  const tameOptions = { ...options, appName: "x", button: "x" };

  const email = renderEmail(notice, options);
  expectOneLine(email.subject, 512);
  expect(email.subject).not.toContain("=?");
  expect(email.text.replaceAll("\n", "")).not.toMatch(UNPRINTABLE);
  expectSameMarkup(email.html, renderEmail(tame, tameOptions).html, notice);
  expectSameMarkup(renderPage(notice, options), renderPage(tame, tameOptions), notice);
  expectOneLine(renderSms(notice), 1600);
  expectInertEmbed(JSON.parse(renderDiscord(notice, options)));
}

/** A notice of the same shape, with nothing in it to escape. */
function tamed({ paragraphs, quote = "", facts = [], link }: Notice): Notice {
  const lines = (text) => "x\n".repeat(linesOf(text).length);
  return {
    subject: "x",
    paragraphs: paragraphs.map(lines),
    quote: lines(quote),
    facts: facts.map(() => ["x", "x"]),
    link: link && { label: "x", url: link.url },
  };
}

function expectOneLine(text, longest) {
  expect(text).not.toMatch(UNPRINTABLE);
  expect(text.length).toBeLessThanOrEqual(longest);
}

function expectSameMarkup(html, tameHtml, { subject, paragraphs, quote = "", facts = [] }) {
  expect(html.match(TAG)).toEqual(tameHtml.match(TAG));
  for (const anchor of html.match(/<a\s[^>]*>/g) ?? []) {
    expect(anchor).toMatch(/^<a( class="\w+")? href="https?:\/\/[^"<]*"( style="[^"]*")?>$/);
  }
  const shown = html.replace(TAG, "").replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);
  for (const line of [subject, ...paragraphs, quote, ...facts.flat()].flatMap(linesOf)) {
    expect(shown).toContain(line);
  }
}

function expectInertEmbed({ embeds: [embed, ...others], ...rest }) {
  expect({ others, ...rest }).toEqual({ others: [], allowed_mentions: { parse: [] } });
  const { title, description = "", url = "https://", fields, footer } = embed;
  const limited = [
    [title, 256],
    [description, 4096],
    ...fields.flatMap(({ name, value }) => [
      [name, 256],
      [value, 1024],
    ]),
  ];
  for (const [markdown, longest] of limited) {
    expect(markdown.length).toBeLessThanOrEqual(longest);
    expect(markdown.replaceAll("\n", "")).not.toMatch(UNPRINTABLE);
    // The marks of a quote are the layout's own, and an escaped character is inert.
    const active = markdown.replace(/^> ?/gm, "").replace(/\\(?!\.{3}$)[^\w\s]|\\_/g, "x");
    expect(active).not.toMatch(/[\\*_`~|<>[\]]|[@#](?!\u200b|\.{3}$)|:\/\/|^-|^\d+\. /m);
  }
  const total = [...limited.map(([text]) => text), footer.text].join("").length;
  expect(total).toBeLessThanOrEqual(6000);
  expect(fields.length).toBeLessThanOrEqual(25);
  expect(fields.filter(({ name, value }) => !name || !value)).toEqual([]);
  expect(url).toMatch(/^https?:\/\//);
}
