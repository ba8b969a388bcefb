import { createHash } from "node:crypto";
import { html, type SafeHtml } from "@remix-run/html-template";
import type { Notice } from "./notice.ts";
import { htmlLines, oneLine, printable } from "./plain-text.ts";

const CSS = `
:root { color-scheme: light dark; --page: #f4f4f5; --card: #fff; --rule: #e4e4e7; --strong: #18181b; --soft: #52525b }
@media (prefers-color-scheme: dark) {
  :root { --page: #131316; --card: #1f1f23; --rule: #35353b; --strong: #f4f4f5; --soft: #b8b8c0 }
}
body { max-width: 30rem; margin: 12vh auto; padding: 0 1rem; background: var(--page); color: var(--soft); font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header { margin: 0 .25rem 1rem; font-weight: 700 }
main { padding: 1.75rem; background: var(--card); border: 1px solid var(--rule); border-radius: .75rem }
main > * { margin: 1rem 0 0 }
h1 { margin: 0; color: var(--strong); font-size: 1.375rem; line-height: 1.35 }
blockquote { padding: .25rem 1rem; border-left: 3px solid #818cf8; color: var(--strong); font-style: italic }
dl { display: flex; justify-content: space-between; gap: 1rem; padding-top: 1rem; border-top: 1px solid var(--rule) }
dd { margin: 0; color: var(--strong); font-weight: 600; text-align: right }
a { color: var(--strong) }
button { margin-top: .5rem; padding: .75rem 1.375rem; background: #4f46e5; border: 0; border-radius: .5rem; color: #fff; font: inherit; font-weight: 600; cursor: pointer }
`;

/** The `Content-Security-Policy` to serve a page with: its own styles and form, and nothing else. */
export const PAGE_CSP = [
  "default-src 'none'",
  `style-src 'sha256-${createHash("sha256").update(CSS).digest("base64")}'`,
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/**
 * A page for a link in a mail. `button` is the label of a button that POSTs an empty form to the
 * page's own URL. That URL holds a token, so only its own origin is given it as a referrer.
 */
export function renderPage(notice: Notice, options: { appName: string; button?: string }): string {
  const { subject, paragraphs, quote, facts, link } = printable(notice);
  const { appName, button } = options;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="referrer" content="same-origin" />
        <meta name="robots" content="noindex" />
        <title>${subject}</title>
        ${html.raw`<style>${CSS}</style>`}
      </head>
      <body>
        <header>${oneLine(appName)}</header>
        <main>
          <h1>${subject}</h1>
          ${paragraphs.map((lines) => html`<p>${htmlLines(lines)}</p>`)}
          ${quote.length > 0 ? html`<blockquote dir="auto">${htmlLines(quote)}</blockquote>` : null}
          ${facts.map(fact)}
          ${button && html`<form method="post"><button>${oneLine(button)}</button></form>`}
          ${link && html`<p><a href="${link.url}">${link.label}</a></p>`}
        </main>
      </body>
    </html>`.toString();
}

function fact([label, value]: [string, string]): SafeHtml {
  return html`<dl>
    <dt>${label}</dt>
    <dd>${value}</dd>
  </dl>`;
}
