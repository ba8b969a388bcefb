import { html, type SafeHtml } from "@remix-run/html-template";
import type { Notice } from "./notice.ts";

const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/;
/** Control characters, and those that reverse the direction of the text after them. */
const UNPRINTABLE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
const ELLIPSIS = "...";

/** The lines of `text` that have something to show. */
export function linesOf(text: string): string[] {
  return text
    .toWellFormed()
    .split(LINE_BREAK)
    .map((line) => line.replaceAll("\t", " ").replace(UNPRINTABLE, "").trim())
    .filter((line) => line !== "");
}

export function oneLine(text: string): string {
  return linesOf(text).join(" ");
}

/** At most `length` UTF-16 units, which is within that limit however characters are counted. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  return text.slice(0, length - ELLIPSIS.length).replace(/\p{Surrogate}$/u, "") + ELLIPSIS;
}

/** The URL as a browser would write it, if it is http or https. */
export function webUrl(text: string | undefined): string | undefined {
  if (text === undefined || !URL.canParse(text)) return undefined;
  const { protocol, href } = new URL(text);
  return protocol === "https:" || protocol === "http:" ? href : undefined;
}

/** What every layout starts from. A paragraph and the quote are lists of lines. */
export interface Printable {
  subject: string;
  paragraphs: string[][];
  quote: string[];
  facts: [label: string, value: string][];
  link: Notice["link"];
}

export function printable({ subject, paragraphs, quote, facts = [], link }: Notice): Printable {
  const url = webUrl(link?.url);
  return {
    subject: oneLine(subject),
    paragraphs: paragraphs.map(linesOf).filter((lines) => lines.length > 0),
    quote: linesOf(quote ?? ""),
    facts: facts.map(([label, value]) => [oneLine(label), oneLine(value)]),
    link: link && url !== undefined ? { label: oneLine(link.label), url } : undefined,
  };
}

export function htmlLines(lines: string[]): SafeHtml[] {
  return lines.map((line, index) => (index === 0 ? html`${line}` : html`<br />${line}`));
}
