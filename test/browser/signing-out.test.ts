import { afterAll, beforeAll, expect, it } from "vitest";
import { startSite } from "./site.ts";

let site, ada;
beforeAll(async () => {
  site = await startSite();
  ada = await site.person("ada", { displayName: "Ada Lindqvist" });
});
afterAll(() => site.close());

it("opens a tip link with a trailing slash, and shows a page for a path that means nothing", async () => {
  const page = await site.open("/ada/?utm_source=stream", { refusals: [404] });
  await page.shows("Ada Lindqvist");
  await page.goto("/ada/more/still");
  await page.getByRole("heading", { name: "Page not found" }).waitFor();
});

it("signs a wallet out on every device, from the dashboard's settings", async () => {
  const sign = (text) => Buffer.from(ada.key.signMessage(text)).toString("hex");
  const lostPhone = await site.signIn({ address: ada.address, sign });
  const page = await site.open("/dashboard/settings", { as: ada, refusals: [401] });

  await page.press("Sign out everywhere");
  await page.audit("sign-out-everywhere");
  await page.getByRole("dialog").getByRole("button", { name: "Sign out", exact: true }).click();

  await page.getByText("Your devices").waitFor({ state: "detached" });
  for (const { token } of [ada, lostPhone]) {
    expect((await site.request("GET", "/auth/me", { token })).status).toBe(401);
  }
});
