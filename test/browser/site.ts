import { execFileSync } from "node:child_process";
import { Keypair } from "@stellar/stellar-sdk/base";
import { chromium } from "playwright-core";
import { freePort } from "../../src/sandbox/free-port.ts";
import { sandboxWebRoutes } from "../../src/sandbox/web-routes.ts";
import { startApp } from "../support/app.ts";
import { openTab } from "./tab.ts";

export function launchChromium() {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({
    executablePath,
    // Playwright turns the pop-up blocker off, which no visitor's browser does.
    ignoreDefaultArgs: ["--disable-popup-blocking"],
    // Stand-ins answer for other hosts, whose names must not even be looked up.
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
  });
}

/**
 * The running product with the sandbox's test wallet, and Chromium. It has all that `startApp`
 * has. `prepare` is given the app before it listens, and by default adds the sandbox's routes.
 */
export async function startSite({
  settings = {},
  splitter = {},
  prepare = (app) => sandboxWebRoutes(app.server, app),
} = {}) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const app = await startApp(
    { PORT: String(port), API_BASE_URL: url, INDEXER_POLL_INTERVAL_MS: "100", ...settings },
    splitter,
  );
  await prepare(app);
  await app.start();
  const browser = await launchChromium();

  return {
    ...app,
    url,

    /** A key and a session. With a slug, it also has a claim and a registered jar. */
    async person(slug?: string, { splits = undefined, ...profile } = {}) {
      const key = Keypair.random();
      const address = key.publicKey();
      const sign = (text) => Buffer.from(key.signMessage(text)).toString("hex");
      const { token } = await app.signIn({ address, sign });
      if (slug) {
        app.splitter.createJar({ jarId: `@${slug}`, owner: address, splits: splits?.(address) });
        app.chain.closeLedger();
        await app.expectOk("POST", "/creators/claim", { token, body: { slug, ...profile } });
      }
      return { key, address, token, slug, jarId: `@${slug}` };
    },

    /** Opens a path in a fresh profile. `as` is a `person`, who is then connected and signed in. */
    open: (path: string, options = {}) => openTab(browser, url, path, options),

    async close() {
      await browser.close();
      await app.close();
    },
  };
}
