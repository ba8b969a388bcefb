import { html, type SafeHtml } from "@remix-run/html-template";

export function htmlLines(lines: string[]): SafeHtml[] {
  return lines.map((line, index) => (index === 0 ? html`${line}` : html`<br />${line}`));
}
