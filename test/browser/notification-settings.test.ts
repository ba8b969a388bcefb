import { afterAll, beforeAll, expect, it } from "vitest";
import { unsubscribeUrl } from "../../src/delivery/contacts/unsubscribing.ts";
import { startProviders } from "../support/providers.ts";
import { linkIn } from "../tips/alerts-rig.ts";
import { startSite } from "./site.ts";

let site, providers;
beforeAll(async () => {
  providers = await startProviders();
  site = await startSite({ settings: providers.settings });
});
afterAll(async () => {
  await site.close();
  await providers.close();
});

/** A creator with a confirmed address, and their settings open in a tab. */
async function openSettings(slug: string, options = {}) {
  const as = await site.person(slug);
  const call = (method, path, body?) => site.expectOk(method, path, { token: as.token, body });
  const { creator } = await call("PATCH", "/creators/me", { email: `${slug}@example.com` });
  await fetch(linkIn(providers.mails.at(-1)), { method: "POST" });
  const page = await site.open("/dashboard/settings/notifications", { as, ...options });
  await page.shows("Tell me by");
  const who = { product: "tips", recipient: creator.id };
  return {
    page,
    stored: async () => (await call("GET", "/notifications/preferences")).preferences,
    unsubscribe: () => fetch(unsubscribeUrl(site.engine.signer, site.url, who), { method: "POST" }),
  };
}

it("undoes no unsubscribe when a tab that was open is saved, and then shows it", async () => {
  const { page, stored, unsubscribe } = await openSettings("ada");
  const common = page.getByRole("group", { name: "Tell me by" });
  await unsubscribe();
  await common.getByLabel("SMS").uncheck();
  await page.getByLabel("Use other channels for tips").check();
  await page.getByRole("group", { name: "For tips" }).getByLabel("Webhook").uncheck();
  await page.press("Save preferences");
  await page.shows("Saved");
  expect(await stored()).toMatchObject({
    emailEnabled: false,
    smsEnabled: false,
    webhookEnabled: true,
    triggerPreferences: [{ trigger: "tip.received", channels: ["sms"] }],
  });
  expect(await common.getByLabel("Email").isChecked()).toBe(false);

  await common.getByLabel("Email").check();
  await page.press("Save preferences");
  await page.shows("Saved");
  expect(await stored()).toMatchObject({ emailEnabled: true, smsEnabled: false });
});

it("says where mail goes while a new address waits, and lets the change be cancelled", async () => {
  const { page } = await openSettings("bea", { refusals: [502] });
  const address = page.getByLabel("Email address");
  await address.fill("josé@example.com");
  await page.press("Send a link");
  await page.shows("takes no accents");

  await address.fill("new@example.com");
  await page.press("Send a link");
  await page.shows("messages still go to bea@example.com");
  await page.audit("address-change");
  await page.press("Cancel the change");
  await page.getByText("Confirmed", { exact: true }).waitFor();
  expect(await address.inputValue()).toBe("bea@example.com");
});
