import { html, type SafeHtml } from "@remix-run/html-template";
import type { Notice } from "./notice.ts";
import { cut, htmlLines, oneLine, printable, webUrl, type Printable } from "./plain-text.ts";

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

export interface Letterhead {
  appName: string;
  unsubscribeUrl?: string;
}

const LONGEST_PREVIEW = 140;
/** Invisible, and keeps a mail client from filling its preview with the start of the body. */
const PREVIEW_PADDING = "\u200c\u00a0".repeat(80);

const FONT = "font-family:-apple-system,Segoe UI,Roboto,Helvetica,Arial,sans-serif";
const WRAP = "word-break:break-word;overflow-wrap:anywhere";
const RULE = "border-top:1px solid #e4e4e7";

/** Inline, because many mail clients drop style sheets. */
const STYLE = {
  page: "margin:0;background-color:#f4f4f5",
  preview: "display:none;max-height:0;overflow:hidden;mso-hide:all",
  brand: `padding:0 4px 16px;${FONT};font-size:15px;font-weight:700;color:#52525b`,
  card: "padding:28px;background-color:#ffffff;border:1px solid #e4e4e7;border-radius:12px",
  heading: `margin:0;${FONT};font-size:22px;line-height:30px;color:#18181b;${WRAP}`,
  paragraph: `margin:14px 0 0;${FONT};font-size:16px;line-height:24px;color:#3f3f46;${WRAP}`,
  quote: `padding:4px 16px;border-left:3px solid #818cf8;${FONT};font-size:17px;line-height:26px;font-style:italic;color:#18181b;${WRAP}`,
  label: `padding:10px 16px 10px 0;${RULE};${FONT};font-size:14px;color:#63636b;${WRAP}`,
  value: `padding:10px 0;${RULE};${FONT};font-size:14px;font-weight:600;color:#18181b;${WRAP}`,
  button: "background-color:#4f46e5;border-radius:8px;mso-padding-alt:12px 22px",
  buttonLink: `display:inline-block;padding:12px 22px;${FONT};font-size:15px;font-weight:600;color:#ffffff;text-decoration:none;${WRAP}`,
  footer: `padding:16px 4px 0;${FONT};font-size:13px;line-height:20px;color:#63636b`,
};

const DARK_MODE = html.raw`<style>
@media (prefers-color-scheme: dark) {
  .page { background-color: #131316 !important }
  .card { background-color: #1f1f23 !important; border-color: #35353b !important }
  .strong { color: #f4f4f5 !important }
  .soft { color: #b8b8c0 !important }
  .ruled { border-color: #35353b !important }
}
</style>`;

/** Outlook for Windows ignores `max-width`, and is the only reader of these comments. */
const OUTLOOK_START = html.raw`<!--[if mso]><table role="presentation" width="560"><tr><td><![endif]-->`;
const OUTLOOK_END = html.raw`<!--[if mso]></td></tr></table><![endif]-->`;

function emailHtml(content: Printable, { appName, unsubscribeUrl }: Letterhead): string {
  const unsubscribe =
    unsubscribeUrl &&
    html`<a class="soft" href="${unsubscribeUrl}" style="color:#63636b">Unsubscribe</a>`;
  const column = table("width:100%;max-width:560px;text-align:left", [
    html`<td class="soft" style="${STYLE.brand}">${appName}</td>`,
    html`<td class="card" style="${STYLE.card}">${card(content)}</td>`,
    html`<td class="soft" style="${STYLE.footer}">Sent by ${appName}. ${unsubscribe}</td>`,
  ]);
  const centred = table("width:100%", [
    html`<td class="page" align="center" style="padding:32px 12px;${STYLE.page}">
      ${OUTLOOK_START}${column}${OUTLOOK_END}
    </td>`,
  ]);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>${content.subject}</title>
        ${DARK_MODE}
      </head>
      <body class="page" style="${STYLE.page}">
        <div style="${STYLE.preview}">${preview(content)}${PREVIEW_PADDING}</div>
        ${centred}
      </body>
    </html>`.toString();
}

function preview({ paragraphs, quote }: Printable): string {
  return cut([...paragraphs.flat(), ...quote].join(" "), LONGEST_PREVIEW);
}

function card({ subject, paragraphs, quote, facts, link }: Printable): SafeHtml {
  return html`<h1 class="strong" style="${STYLE.heading}">${subject}</h1>
    ${paragraphs.map(paragraph)} ${quote.length > 0 ? quotation(quote) : null}
    ${facts.length > 0 ? table("width:100%;margin-top:22px", facts.map(fact)) : null}
    ${link && button(link.label, link.url)}`;
}

function paragraph(lines: string[]): SafeHtml {
  return html`<p class="soft" style="${STYLE.paragraph}">${htmlLines(lines)}</p>`;
}

function quotation(lines: string[]): SafeHtml {
  const cell = html`<td class="strong" dir="auto" style="${STYLE.quote}">${htmlLines(lines)}</td>`;
  return table("width:100%;margin-top:20px", [cell]);
}

function fact([label, value]: [string, string]): SafeHtml {
  return html`<td class="soft ruled" width="42%" valign="top" style="${STYLE.label}">${label}</td>
    <td class="strong ruled" align="right" valign="top" style="${STYLE.value}">${value}</td>`;
}

function button(label: string, url: string): SafeHtml {
  const link = html`<a href="${url}" style="${STYLE.buttonLink}">${label}</a>`;
  return table("margin-top:22px", [html`<td style="${STYLE.button}">${link}</td>`]);
}

/** Tables are the one layout that every mail client keeps. */
function table(style: string, rows: SafeHtml[]): SafeHtml {
  const row = (cells: SafeHtml) =>
    html`<tr>
      ${cells}
    </tr>`;
  return html`<table role="presentation" cellpadding="0" cellspacing="0" style="${style}">
    ${rows.map(row)}
  </table>`;
}
