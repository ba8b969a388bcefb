import { PNG } from "pngjs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { testWallet } from "../support/wallet.ts";
import { startSite } from "./site.ts";

let site;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.close());

/** Resolves once the server has stored the tips. */
async function tip({ jarId, slug }, ...tips) {
  const from = testWallet().address;
  const hashes = tips.map(([dollars, message]) =>
    site.splitter.tip({ from, jarId, amount: BigInt(dollars * 1e7), message }),
  );
  site.chain.closeLedger();
  const newest = async () => (await site.expectOk("GET", `/public/${slug}/recent`)).tips[0]?.txHash;
  await expect.poll(newest).toBe(hashes.at(-1));
}

/** Adds the text of each alert to `played` as it goes on air, also after a reload. */
async function watch(page, played) {
  await page.exposeFunction("played", (text) => played.push(text.replace(/.* tipped /, "")));
  await page.addInitScript(() => {
    new MutationObserver((changes) => {
      for (const { target, addedNodes } of changes) {
        if (target.role === "log") addedNodes.forEach((alert) => window.played(alert.textContent));
      }
    }).observe(document, { childList: true, subtree: true });
  });
}

async function openOverlay(path, { before, ...options } = {}) {
  const played = [];
  const page = await site.open(path, {
    ...options,
    before: (page) => Promise.all([watch(page, played), before?.(page)]),
  });
  await page.getByRole("log").waitFor();
  return { page, played };
}

const pixelsOf = async (page) =>
  PNG.sync.read(await page.screenshot({ omitBackground: true })).data;

async function hide({ slug, token }, message) {
  const { tips } = await site.expectOk("GET", `/public/${slug}/recent`);
  const { id } = tips.find((each) => each.message === message);
  await site.expectOk("PATCH", `/creators/tips/${id}/message`, { token, body: { hidden: true } });
}

it("builds the link of a transparent overlay, and sends it a test alert", async () => {
  const nora = await site.person("nora");
  const builder = await site.open("/dashboard/overlay", { as: nora });
  await builder.getByLabel("Minimum amount").fill("2,50");
  await builder.getByLabel("Blocked words").fill("spam, buy now");
  await builder.getByLabel("Show each for").selectOption("20");
  await builder.press("Play it here");
  await builder.getByRole("log").getByText("Love the stream!").waitFor();

  const link = await builder
    .getByRole("group", { name: "Overlay link" })
    .locator("code")
    .innerText();
  expect(link).toBe(`${site.url}/overlay/nora?min=2.50&block=spam%2Cbuy+now&seconds=20`);
  const page = await site.open(link);
  await builder.audit("overlay-builder");
  await builder.press("Send a test alert");
  await page.shows("This is a test alert.");
  expect(
    (await site.expectOk("GET", "/notifications", { token: nora.token })).notifications,
  ).toEqual([]);
  await page.audit("overlay");
  await page.emulateMedia({ colorScheme: "dark" });
  expect((await pixelsOf(page)).at(-1), "the last pixel's opacity").toBe(0);
});

it("plays each tip once and in order, whenever the connection drops", async () => {
  const streamer = await site.person("streamer");
  await tip(streamer, [9, "Before the stream"]);
  site.chain.passTime(MINUTE);
  const [played, sockets] = [[], []];
  let isDown = true;
  async function before(page) {
    await watch(page, played);
    await page.routeWebSocket("**/ws", (socket) => {
      sockets.push(socket);
      return isDown ? socket.close() : socket.connectToServer();
    });
  }
  const page = await site.open("/overlay/streamer?min=2&block=spam&seconds=1", { before });
  await page.getByRole("log").waitFor();

  // With no event to resume from, these can only come from the public list.
  await tip(streamer, [2, "One"], [1.99, "Too small"], [3, "SPAM!"]);
  isDown = false;
  await expect.poll(() => played).toHaveLength(2);
  await tip(streamer, [4, "<b>Live</b>"]);
  await expect.poll(() => played).toHaveLength(3);

  isDown = true;
  await sockets.at(-1).close();
  await tip(streamer, [5, "Twin"], [5, "Twin"], [6, "Last"]);
  isDown = false;
  await expect
    .poll(() => played)
    .toEqual(["$2.00One", "$3.00", "$4.00<b>Live</b>", "$5.00Twin", "$5.00Twin", "$6.00Last"]);
});

it("plays a tip that comes while the overlay is still loading", async () => {
  const early = await site.person("early");
  const tipFirst = (route) => tip(early, [5, "First!"]).then(() => route.continue());
  const before = (page) => page.route("**/assets/*.js", tipFirst, { times: 1 });
  const page = await site.open("/overlay/early", { before });
  await page.shows("First!");
});

it("says so when an overlay's link names nobody", async () => {
  const page = await site.open("/overlay/nobody", { refusals: [404] });
  await page.shows("No creator is called nobody.");
});

it("plays each alert once when it is reloaded with alerts waiting, or just after one", async () => {
  const rita = await site.person("rita");
  const { page, played } = await openOverlay("/overlay/rita?seconds=2");
  await tip(rita, [1, "One"], [2, "Two"], [3, "Three"]);
  await expect.poll(() => played).toEqual(["$1.00One"]);
  await page.reload();
  await expect.poll(() => played).toEqual(["$1.00One", "$2.00Two", "$3.00Three"]);

  await page.reload();
  await tip(rita, [4, "Four"]);
  await expect.poll(() => played).toEqual(["$1.00One", "$2.00Two", "$3.00Three", "$4.00Four"]);
});

it("takes a hidden message off the air, and out of an alert that waits", async () => {
  const hana = await site.person("hana");
  const { page, played } = await openOverlay("/overlay/hana?seconds=4");
  await tip(hana, [1, "Rude"], [2, "Ruder"]);
  await page.shows("Rude");
  await Promise.all([hide(hana, "Rude"), hide(hana, "Ruder")]);
  await expect.poll(() => page.getByRole("log").textContent()).toMatch(/\$1\.00$/);
  await expect.poll(() => played).toEqual(["$1.00Rude", "$2.00"]);
});

it("leaves out a hidden message where no socket says so", async () => {
  const ivan = await site.person("ivan");
  const before = (page) => page.routeWebSocket("**/ws", (socket) => socket.close());
  await tip(ivan, [1, "Kind"], [2, "Rude"]);
  const { page, played } = await openOverlay("/overlay/ivan?seconds=3", { before });
  await page.shows("Kind");
  await hide(ivan, "Rude");
  await expect.poll(() => played).toEqual(["$1.00Kind", "$2.00"]);
});

it("plays a large tip at once behind a flood of dust, which shares one alert", async () => {
  const dora = await site.person("dora");
  const { played } = await openOverlay("/overlay/dora?seconds=3");
  await tip(dora, ...Array(300).fill([1e-7, "Dust"]), [500, "Large"]);
  await expect
    .poll(() => played)
    .toEqual(["$0.0000001Dust", "$500.00Large", "299 more tips, worth $0.0000299"]);
});

it("shows all of the longest message in a source of 800 by 600", async () => {
  const lena = await site.person("lena");
  const { page } = await openOverlay("/overlay/lena?seconds=60");
  await page.setViewportSize({ width: 800, height: 600 });
  await tip(lena, [1, "W".repeat(280)]);
  const { y, height } = await page.getByText("WWW").boundingBox();
  expect(y + height).toBeLessThan(600);
});

it.each([
  ["app", /assets\/index-.*\.js$/],
  ["page", /assets\/page-.*\.js$/],
])(
  "stays transparent when the script of the %s fails to load, and recovers",
  async (slug, file) => {
    const creator = await site.person(`${slug}-fails`);
    let isDown = true;
    const before = (page) =>
      page.route(file, (route) => (isDown ? route.fulfill({ status: 502 }) : route.continue()));
    const refusals = [502, "dynamically imported module"];
    const page = await site.open(`/overlay/${creator.slug}`, { before, refusals });
    await page.emulateMedia({ colorScheme: "dark" });
    expect((await pixelsOf(page)).some(Boolean)).toBe(false);

    isDown = false;
    await tip(creator, [5, "Back on air"]);
    await page.shows("Back on air");
  },
);
