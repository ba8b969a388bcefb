import { join } from "node:path";
import axe from "axe-core";
import { expect, onTestFinished } from "vitest";

const SIZES = { phone: { width: 375, height: 760 }, desktop: { width: 1280, height: 800 } };

/**
 * A Playwright page. Its test fails on an uncaught error, a console error (which every breach of
 * the Content-Security-Policy is), or a request to another host, which is also blocked.
 * `refusals` lists the HTTP statuses that the test expects, since Chromium logs those as errors,
 * and any texts of other errors that it expects.
 */
export async function openTab(browser, url, path, { as, refusals = [], before } = {}) {
  const context = await browser.newContext({
    baseURL: url,
    viewport: SIZES.desktop,
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
    storageState: { cookies: [], origins: [{ origin: url, localStorage: as ? saved(as) : [] }] },
  });
  context.setDefaultTimeout(20_000);
  const faults = [];
  await context.route(
    ({ origin }) => origin !== url,
    (route) => {
      faults.push(`A request to ${route.request().url()}`);
      return route.abort();
    },
  );
  const page = await context.newPage();
  const expected = refusals.map((each) =>
    typeof each === "number" ? `responded with a status of ${each}` : each,
  );
  const report = (text) => expected.some((part) => text.includes(part)) || faults.push(text);
  page.on("pageerror", (error) => report(error.message));
  page.on("console", (message) => message.type() === "error" && report(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });

  await before?.(page);
  await page.goto(path);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  return Object.assign(page, {
    press,
    /** Both presses of a button that needs the wallet's signature. */
    async sign(name) {
      await press(name);
      await press("Confirm in your wallet");
    },
    /** Waits until the text is in view. */
    shows: (text) => page.getByText(text).first().waitFor(),
    audit: (name) => audit(page, name),
  });
}

function saved({ key, address, token }) {
  const values = {
    "test-wallet": key.secret(),
    wallet: { walletId: "test", address },
    session: { token, address },
  };
  return Object.entries(values).map(([name, value]) => ({
    name: `ledgerbell.${name}`,
    value: JSON.stringify(value),
  }));
}

/** Runs axe at both sizes, light and dark. With SCREENSHOTS set to a folder, saves each view. */
async function audit(page, name) {
  await page.evaluate(axe.source);
  for (const [size, viewport] of Object.entries(SIZES)) {
    for (const colorScheme of ["dark", "light"]) {
      const view = `${name}-${size}-${colorScheme}`;
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      if (process.env.SCREENSHOTS) {
        const path = join(process.env.SCREENSHOTS, `${view}.png`);
        await page.screenshot({ path, fullPage: true, caret: "initial" });
      }
      const { violations } = await page.evaluate("axe.run({ preload: false })");
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
      expect(found, view).toEqual([]);
      const width = await page.evaluate("document.documentElement.scrollWidth");
      expect(width, `${view} scrolls sideways`).toBeLessThanOrEqual(viewport.width);
    }
  }
}
