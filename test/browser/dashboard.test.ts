import { readFile } from "node:fs/promises";
import { Keypair } from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { resendError, startProviders } from "../support/providers.ts";
import { startSite } from "./site.ts";

const DOLLAR = 10_000_000n;
const wallet = (seed) => Keypair.fromRawEd25519Seed(Buffer.alloc(32, seed)).publicKey();
const TIPS_BY_DAY = [
  33, 2, 1, 3, 2, 1, 2, 1, 0, 3, 4, 2, 1, 2, 3, 1, 5, 6, 2, 2, 3, 2, 4, 7, 8, 3, 3, 4, 5, 6, 1,
];
const AMOUNTS = [5n, 3n, 10n, 5n, 2n, 25n, 5n, 10n, 3n, 15n, 5n];
const MESSAGES = [
  "For the next album",
  "That bass line, though",
  "Greetings from Lisbon!",
  "Best stream all week",
  "Coffee is on me",
];

let site, providers, ada, drummer;
beforeAll(async () => {
  providers = await startProviders();
  site = await startSite({ settings: { ...providers.settings, JWT_EXPIRES_IN: "1y" } });
  // From midnight, so that the UTC day does not turn during a test.
  site.chain.passTime(DAY - (site.clock().getTime() % DAY));
  drummer = await site.person();
  ada = await site.person("ada", {
    displayName: "Ada Lindqvist",
    splits: (own) => [
      { to: own, bps: 8000 },
      { to: drummer.address, bps: 2000 },
    ],
  });
  let nth = 0;
  for (const tips of TIPS_BY_DAY) {
    site.chain.passTime(DAY);
    for (const end = nth + tips; nth < end; nth++) {
      const [amount, message] = [AMOUNTS[nth % AMOUNTS.length], MESSAGES[nth % MESSAGES.length]];
      site.splitter.tip({
        from: wallet((nth * nth) % 83),
        jarId: "@ada",
        amount: amount * DOLLAR,
        message,
      });
    }
    site.chain.closeLedger();
  }
  await subscribe(ada, wallet(101), "Backstage pass");
  await subscribe(ada, wallet(102), "Backstage pass");
});
afterAll(async () => {
  await site.close();
  await providers.close();
});

const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });

const billing = ({ token }, method, path, body?) =>
  site.expectOk(method, `/v1${path}`, { root: true, token, body });

const open = (path, as, options = {}) => site.open(`/dashboard${path}`, { as, ...options });

const go = (page, name) =>
  page.getByRole("navigation", { name: "Dashboard" }).getByRole("link", { name }).click();

function tip({ jarId }, dollars, message) {
  site.splitter.tip({ from: wallet(200), jarId, amount: dollars * DOLLAR, message });
  site.chain.closeLedger();
}

async function subscribe(merchant, supporter, description) {
  const amount = 8n * DOLLAR;
  const terms = { amountRaw: String(amount), interval: "month", description };
  await eventually(async () => {
    const { creator } = await site.expectOk("GET", `/creators/${merchant.slug}`);
    expect(creator.jar.status).toBe("verified");
  });
  const mandate = await billing(merchant, "POST", "/mandates", terms);
  const { id, jarId, periodLedgers, reference: message } = mandate;
  site.splitter.tip({ from: supporter, jarId, amount, message });
  const schedule = site.splitter.createRecurring({
    supporter,
    jarId,
    amount,
    periodLedgers,
    message,
  });
  site.chain.closeLedger();
  await eventually(async () => {
    expect((await billing(merchant, "GET", `/mandates/${id}`)).status).toBe("active");
  });
  return schedule.id;
}

it("shows totals, a chart that the keyboard reads, and each new tip", async () => {
  await site.expectOk("POST", "/notifications/read", { token: ada.token, body: { all: true } });
  const page = await open("", ada);
  await page.shows("2 members");
  await page.shows("$989.00");
  for (const [nth, message] of MESSAGES.entries()) {
    const amount = AMOUNTS[nth + 2] * DOLLAR;
    site.splitter.tip({ from: wallet(nth), jarId: "@ada", amount, message });
    site.chain.passTime((5 - nth) * 2 * MINUTE);
  }
  const latest = page.getByRole("region", { name: "Latest tips" }).getByRole("listitem");
  await latest.filter({ hasText: "$25.00" }).filter({ hasText: "Best stream" }).waitFor();
  await page.shows("$1,036.00");
  await page.audit("dashboard");

  const chart = page.getByRole("slider", { name: "Tips by day" });
  await chart.press("Home");
  expect(await chart.getAttribute("aria-valuetext")).toContain("$8.00 from 2 tips");
  await chart.press("ArrowRight");
  expect(await chart.getAttribute("aria-valuetext")).toContain("$10.00 from 1 tip");
  await page.getByLabel("7 days").check();
  await page.shows("in the last 7 days");
});

it("pages through the history, hides a message and exports everything", async () => {
  const page = await open("/tips", ada);
  await page.shows("Live");
  tip(ada, 1n, "Buy my coin");
  const row = page.getByRole("listitem").filter({ hasText: "Buy my coin" });
  await row.getByRole("button", { name: "Hide" }).click();
  await row.getByText("Hidden").waitFor();
  expect((await site.expectOk("GET", "/public/ada/recent")).tips[0].message).toBe("");
  await page.audit("history");
  await page.press("Show more");
  await page.getByRole("listitem").nth(49).waitFor();

  const [download] = await Promise.all([page.waitForEvent("download"), page.press("Export CSV")]);
  expect(download.suggestedFilename()).toBe("ada-tip-history.csv");
  expect(await readFile(await download.path(), "utf8")).toContain("10000000,Buy my coin");
});

it("shows a collaborator their earnings, with no page of their own", async () => {
  const { token } = drummer;
  const { totalEarnedRaw } = await site.expectOk("GET", "/analytics/earnings", { token });
  const earned = `$${(Number(totalEarnedRaw) / 1e7).toFixed(2)}`;
  const page = await open("", drummer);
  await page.shows("You have no tip page yet.");
  await page.getByRole("row", { name: "@ada" }).getByText(earned).waitFor();

  const owner = await open("/earnings", ada);
  await owner.getByRole("row", { name: "20%" }).getByText(earned).waitFor();
  await owner.audit("earnings");
});

it("cancels a membership, and then its schedule on chain", async () => {
  const shop = await site.person("shop");
  const scheduleId = await subscribe(shop, wallet(103), "Gold");
  await billing(shop, "POST", "/mandates", { amountRaw: "120000000", description: "Vinyl" });
  const page = await open("/members", shop);
  await page.shows("$12.00 once");
  await page.shows("This server collects no recurring charges");
  await page.audit("members");
  await page.getByLabel("Status").selectOption("Active");
  await page.getByText("Vinyl").waitFor({ state: "detached" });
  await page.press("View");
  await page.press("Cancel membership");
  await page.keyboard.press("Escape");
  await page.press("Cancel membership");
  await page.press("Yes, cancel it");
  await page.shows("Its schedule is still on the network");
  await page.shows("You cancelled");
  await page.audit("member");
  await page.sign("Remove the schedule");
  await page.shows("Its schedule is off the network");
  expect(() => site.splitter.schedule(scheduleId)).toThrow();
  await page.press("Close");
  await page.shows("None with this status");
});

it("confirms an email and a phone, keeps preferences, and counts what is unread", async () => {
  const bea = await site.person("bea");
  const page = await open("/settings/notifications", bea, { refusals: [400] });
  await page.getByLabel("Email address").fill("bea");
  await page.press("Send a link");
  await page.getByRole("region", { name: "Email" }).getByRole("alert").waitFor();
  await page.getByLabel("Email address").fill("bea@example.com");
  await page.press("Send a link");
  await page.shows("Open the link that we sent to bea@example.com");
  const [link] = /http\S+confirm\?token=[\w.%-]+/.exec(providers.mails.at(-1).text);
  await fetch(link, { method: "POST" });
  await page.getByLabel("Phone number").fill("+1 (415) 555-2671");
  await page.press("Send a code");
  await page.shows("We texted it to +14155552671");
  await page.getByLabel("Hold email and texts").check();
  await page.getByLabel("Use other channels for webhook problems").check();
  await page.audit("preferences");
  await page.getByLabel("Code", { exact: true }).fill(/\d{6}/.exec(providers.texts.at(-1).body)[0]);
  await page.press("Confirm");
  await page.getByText("Confirmed", { exact: true }).nth(1).waitFor();

  providers.resend.fail(resendError(500, "application_error", "Down"));
  tip(bea, 4n, "Encore");
  await page.getByRole("link", { name: "2 unread" }).waitFor();
  providers.resend.recover();

  await page.getByRole("group", { name: "Tell me by" }).getByLabel("SMS").uncheck();
  await page.getByLabel("Send email and texts").selectOption("daily");
  await page.getByLabel("Time zone").selectOption("Europe/Lisbon");
  await page.press("Save preferences");
  await page.shows("Saved");
  const { token } = bea;
  expect((await site.expectOk("GET", "/notifications/preferences", { token })).preferences).toEqual(
    {
      emailEnabled: true,
      smsEnabled: false,
      webhookEnabled: true,
      frequency: "daily",
      quietHours: { startHour: 22, endHour: 7, timezone: "Europe/Lisbon" },
      triggerPreferences: [
        { trigger: "endpoint.paused", enabled: true, channels: ["webhook", "email", "sms"] },
      ],
    },
  );

  await go(page, "Notifications");
  await page.shows("An email to you was not sent");
  await page.shows("Encore");
  await page.audit("notifications");
  await page.getByRole("button", { name: "Mark read" }).first().click();
  await page.getByRole("link", { name: "1 unread" }).waitFor();
  await page.getByRole("radio", { name: "Unread" }).check();
  await page.press("Mark all as read");
  await page.shows("You are up to date");
});

it("changes the profile, the slug and the splits, and deletes the account", async () => {
  const cy = await site.person("cyrus");
  const page = await open("/settings", cy, { refusals: [400, 409] });
  await page.getByLabel("Display name").fill("Cy Marsh");
  await page.getByLabel("Link to a picture").fill("me.png");
  await page.press("Save profile");
  await page.getByRole("alert").waitFor();
  await page.audit("settings");
  await page.getByLabel("Link to a picture").fill("");
  await page.keyboard.press("Enter");
  await page.shows("Saved");
  await page.getByLabel("Username").fill("ada");
  await page.press("Change username");
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Username").fill("@Marsh");
  await page.press("Change username");
  await page.shows(`${site.url}/marsh`);

  await page.getByRole("link", { name: "Splits" }).click();
  await page.press("Add a collaborator");
  await page.getByLabel("Wallet", { exact: true }).fill(drummer.address);
  await page.getByLabel("Share").first().fill("70");
  await page.getByLabel("Share").last().fill("30");
  await page.sign("Save splits");
  await page.shows("Saved on the network");
  await page.audit("dashboard-splits");
  const splits = [{ bps: 7000 }, { to: drummer.address, bps: 3000 }];
  await expect
    .poll(async () => (await site.expectOk("GET", "/creators/marsh")).creator)
    .toMatchObject({ displayName: "Cy Marsh", splits, jar: { splits } });

  await page.getByRole("link", { name: "Profile" }).click();
  await page.press("Delete account");
  expect(await page.getByRole("button", { name: "Delete for good" }).isDisabled()).toBe(true);
  await page.getByLabel("Type marsh to confirm").fill("marsh");
  await page.press("Delete for good");
  await page.waitForURL(`${site.url}/`);
  expect((await site.request("GET", "/creators/marsh")).status).toBe(404);
});

it("says when a list cannot be loaded, and tries again", async () => {
  const refuse = (route) => route.fulfill({ status: 429, body: "" });
  const before = (page) => page.route("**/api-keys", refuse, { times: 1 });
  const page = await open("/keys", ada, { before, refusals: [429] });
  await page.shows("The server answered 429.");
  await page.press("Try again");
  await page.shows("No keys yet");
});
