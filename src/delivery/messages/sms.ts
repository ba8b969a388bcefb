import type { Notice } from "./notice.ts";
import { cut, oneLine, printable } from "./plain-text.ts";

const LONGEST_TEXT = 1600;

/** One line. Every 160 characters are billed, so the paragraphs and the link are left out. */
export function renderSms(notice: Notice): string {
  return cut(notice.brief === undefined ? summary(notice) : oneLine(notice.brief), LONGEST_TEXT);
}

function summary(notice: Notice): string {
  const { subject, facts } = printable(notice);
  return facts.reduce(
    (text, [label, value]) => `${text}${/[.!?]$/.test(text) ? "" : "."} ${label}: ${value}`,
    subject,
  );
}
