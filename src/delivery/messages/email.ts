import { emailHtml, type Letterhead } from "./email-html.ts";
import type { Notice } from "./notice.ts";
import { cut, oneLine, printable, webUrl, type Printable } from "./plain-text.ts";

const LONGEST_SUBJECT = 512;

export interface Email {
  subject: string;
  text: string;
  html: string;
}

export function renderEmail(notice: Notice, options: Letterhead): Email {
  const content = printable(notice);
  const letterhead = {
    appName: oneLine(options.appName),
    unsubscribeUrl: webUrl(options.unsubscribeUrl),
  };
  return {
    // In a header, `=?` opens an encoded word, which a mail client would decode into other text.
    subject: cut(content.subject.replaceAll("=?", "= ?"), LONGEST_SUBJECT),
    text: emailText(content, letterhead),
    html: emailHtml(content, letterhead),
  };
}

function emailText(content: Printable, { appName, unsubscribeUrl }: Letterhead): string {
  const { subject, paragraphs, quote, facts, link } = content;
  const blocks = [
    [subject],
    ...paragraphs,
    quote.map((line) => `> ${line}`),
    facts.map(([label, value]) => `${label}: ${value}`),
    link ? [`${link.label}:`, link.url] : [],
    ["-- ", `Sent by ${appName}.`, ...(unsubscribeUrl ? [`Unsubscribe: ${unsubscribeUrl}`] : [])],
  ];
  const written = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${written.join("\n\n")}\n`;
}
