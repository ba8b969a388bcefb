import { afterAll, beforeAll, expect, it } from "vitest";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { claim, someWallet } from "../tips/world.ts";
import { startSite } from "./site.ts";

const DOLLAR = 10_000_000n;

let site;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => site.close());

async function tip({ jarId, slug }, amount, message = "") {
  const count = async () => (await site.expectOk("GET", `/public/${slug}/recent`)).tips.length;
  const before = await count();
  site.splitter.tip({ from: someWallet(), jarId, amount, message });
  site.chain.closeLedger();
  await expect.poll(count).toBe(before + 1);
}

const halvesWith = (partner) => (own) => [own, partner.address].map((to) => ({ to, bps: 5000 }));

it("takes a hidden message off a tip page that is open, and puts it back", async () => {
  const host = await site.person("host");
  await tip(host, DOLLAR, "a rude remark");
  const [{ id }] = (await site.expectOk("GET", "/public/host/recent")).tips;
  const hide = (hidden) =>
    site.expectOk("PATCH", `/creators/tips/${id}/message`, { token: host.token, body: { hidden } });
  const page = await site.open("/host");
  await page.shows("Live");
  await page.shows("a rude remark");
  // From here on, only the socket can tell the page.
  await page.route("**/resolve/*", () => undefined);
  await hide(true);
  await page.getByText("a rude remark").waitFor({ state: "detached" });
  await hide(false);
  await page.shows("a rude remark");
});

it("saves only what was edited, so that two tabs keep each other's changes", async () => {
  const twin = await site.person("twin");
  const tabs = [];
  for (const label of ["About you", "Display name"]) {
    tabs.push(await site.open("/dashboard/settings", { as: twin }));
    await tabs.at(-1).getByLabel(label).fill(`New ${label}`);
  }
  for (const tab of tabs) {
    await tab.press("Save profile");
    await tab.shows("Saved");
  }
  expect(await tabs[1].getByLabel("About you").inputValue()).toBe("New About you");
  expect((await site.expectOk("GET", "/creators/twin")).creator).toMatchObject({
    displayName: "New Display name",
    bio: "New About you",
  });
});

it("goes on to the next step when the answer to a claim is lost", async () => {
  const page = await site.open("/onboarding", { as: await site.person(), refusals: [502] });
  await page.route("**/creators/claim", async (route) => {
    await route.fetch();
    await route.fulfill({ status: 502, body: "" });
  });
  await page.getByLabel("Username").fill("unlucky");
  await page.press("Claim this name");
  // Sooner than the page reads the profile again by itself.
  await page.locator("[aria-current=step]", { hasText: "Tip jar" }).waitFor({ timeout: 10_000 });
});

it("opens on a collaborator's earnings, with or without a page of their own", async () => {
  const [drummer, singer] = [await site.person(), await site.person("singer")];
  for (const [slug, partner] of Object.entries({ rock: drummer, jazz: singer })) {
    await tip(await site.person(slug, { splits: halvesWith(partner) }), 25n * DOLLAR);
    const page = await site.open("/dashboard", { as: partner });
    await page.shows("$12.50");
    expect(await page.getByText("Received", { exact: true }).count()).toBe(0);
    await page.audit(`collaborator-${slug}`);
  }
});

it("shows a long name, a long message and a long total whole, on a phone", async () => {
  const star = await site.person("w".repeat(32), { displayName: "W".repeat(80) });
  const verse = Array.from({ length: 40 }, (_, line) => `la ${line}`).join("\n");
  for (const message of [verse, "W".repeat(280)]) await tip(star, 6_172_839_456_789n, message);

  const page = await site.open(`/${star.slug}`);
  await page.shows("la 39");
  await page.audit("long-tip-page");
  await page.setViewportSize({ width: 375, height: 760 });
  const cutOff = await page
    .getByRole("region", { name: "Recent supporters" })
    .locator("p")
    .evaluateAll((all) => all.filter((p) => p.scrollHeight > p.clientHeight + 1).length);
  expect(cutOff).toBe(0);

  const dashboard = await site.open("/dashboard", { as: star });
  const total = dashboard.getByRole("definition").getByText("$1,234,567.8913578");
  await total.waitFor();
  await dashboard.audit("long-overview");
  for (const width of [320, 375, 800, 1280]) {
    await dashboard.setViewportSize({ width, height: 760 });
    const fit = await total.evaluate((figure) => {
      const range = figure.ownerDocument.createRange();
      range.selectNodeContents(figure);
      return [range.getClientRects().length, figure.scrollWidth <= figure.clientWidth];
    });
    expect(fit, `at ${width} pixels`).toEqual([1, true]);
  }
  for (const path of ["tips", "earnings", "settings"]) {
    await dashboard.goto(`/dashboard/${path}`);
    await dashboard.shows(path === "settings" ? "Delete account" : /\$\d/);
    await dashboard.audit(`long-${path}`);
  }
});

it("says before a deletion that the name is lost, and for how long", async () => {
  const page = await site.open("/dashboard/settings", { as: await site.person("leaver") });
  await page.press("Delete account");
  await page
    .getByRole("dialog")
    .getByText(/You lose the name @leaver.*90 days/)
    .waitFor();
  await page.audit("deletion");
});

// Last, since each replaces the contract under the site.
it.each(["latest", "v2"])("offers the trustline and then a held share: %s", async (generation) => {
  const { contractId, token, tokenContract: usdc } = site.splitter;
  site.splitter = new TipSplitter(site.chain, { contractId, token, generation });
  const [owner, bassist] = [await site.person(), await site.person()];
  const band = { slug: `band-${generation}`, jarId: `@band-${generation}` };
  const splits = halvesWith(bassist)(owner.address);
  site.splitter.createJar({ jarId: band.jarId, owner: owner.address, splits });
  await claim(site, owner, band.slug);
  const page = await site.open("/dashboard", { as: bassist });
  await page.shows("Nothing yet");
  usdc.setTrustline(bassist.address, false);
  await tip(band, 10n * DOLLAR);

  await page.reload();
  await page.shows("$5.00 is held for you");
  if (generation === "latest") await page.audit("held");
  await page.sign("Add the USDC trustline");
  await page.getByRole("button", { name: "Withdraw $5.00" }).waitFor();
  const before = usdc.balance(bassist.address);
  await page.sign("Withdraw $5.00");
  await page.shows("What was held is now in your wallet.");
  expect(usdc.balance(bassist.address) - before).toBe(5n * DOLLAR);

  const ownersPage = await site.open("/dashboard/earnings", { as: owner });
  await ownersPage.shows("Collaborators can sign in here");
  if (generation === "latest") await ownersPage.audit("held-for-another");
});
