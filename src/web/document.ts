import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { html } from "@remix-run/html-template";
import type { FastifyReply } from "fastify";
import { ApiError } from "../platform/http/api-error.ts";
import { BUILD_FOLDER } from "./build-folder.ts";
import type { AppConfig } from "./config.ts";

/** What a browser's tab and a link's preview show. */
export interface Preview {
  title: string;
  description: string;
  url?: string;
  image?: string;
  /** Runs before the app's own files load, and even if they do not. */
  script?: string;
}

function headersFor({ script }: Preview): Record<string, string> {
  const inline = script === undefined ? "" : ` 'sha256-${hash("sha256", script, "base64")}'`;
  return {
    "content-security-policy": [
      "default-src 'none'",
      `script-src 'self'${inline}`,
      "style-src 'self'",
      "img-src 'self' https:",
      "connect-src 'self'",
      "base-uri 'none'",
      "form-action 'self'",
      "frame-ancestors 'none'",
    ].join("; "),
    // Web wallets, such as Albedo and xBull, answer from a window that the page opens.
    "cross-origin-opener-policy": "same-origin-allow-popups",
    "cache-control": "no-cache",
  };
}

export async function sendDocument(
  reply: FastifyReply,
  config: AppConfig,
  preview: Preview,
): Promise<FastifyReply> {
  // A function, since a replacement string would give `$&` in a creator's name a meaning.
  const page = (await template()).replace("<!--head-->", () => head(config, preview));
  return reply.headers(headersFor(preview)).type("text/html; charset=utf-8").send(page);
}

/** Read each time, so that a rebuild needs no restart. */
function template(): Promise<string> {
  return readFile(join(BUILD_FOLDER, "index.html"), "utf8").catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new ApiError(503, "NOT_BUILT", "The web app has not been built. Run `npm run build`.");
  });
}

function head(config: AppConfig, { title, description, url, image, script }: Preview): string {
  const tags = String(
    html`<title>${title}</title>
      <meta name="description" content="${description}" />
      <meta property="og:type" content="website" />
      <meta property="og:site_name" content="${config.name}" />
      <meta property="og:title" content="${title}" />
      <meta property="og:description" content="${description}" />
      ${url ? html`<meta property="og:url" content="${url}" />` : null}
      ${url ? html`<link rel="canonical" href="${url}" />` : null}
      ${image ? html`<meta property="og:image" content="${image}" />` : null}
      <meta name="twitter:card" content="summary" />
      <meta name="app-config" content="${JSON.stringify(config)}" />`,
  );
  return script === undefined ? tags : `${tags}<script id="watchdog">${script}</script>`;
}
