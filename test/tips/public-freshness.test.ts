import { afterAll, beforeAll, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { someWallet } from "./world.ts";

let app;
beforeAll(async () => {
  app = await startApp();
});
afterAll(() => app.close());

/** Reading them also puts them in the cache. */
async function publicView(slug) {
  const paths = [`/creators/${slug}`, `/resolve/${slug}`, `/public/${slug}/recent`];
  const [profile, page, feed] = await Promise.all(paths.map((path) => app.request("GET", path)));
  return {
    statuses: [profile.status, page.status, feed.status],
    bios: [profile, page].map(({ body }) => body.creator?.bio),
    messages: [page.body.recentTips, feed.body.tips].map((tips) => tips?.[0]?.message),
  };
}

test("a change of profile shows at once", async () => {
  const { token } = await app.creator("alice");
  expect((await publicView("alice")).bios).toEqual([null, null]);
  await app.expectOk("PATCH", "/creators/me", { token, body: { bio: "New" } });
  expect((await publicView("alice")).bios).toEqual(["New", "New"]);
});

test("a tip shows as soon as it is indexed, and its message goes as soon as it is hidden", async () => {
  const { token, jarId } = await app.creator("bruno");
  await app.index();
  expect((await publicView("bruno")).messages).toEqual([undefined, undefined]);
  app.splitter.tip({ from: someWallet(), jarId, amount: 10n, message: "Rude" });
  await app.index();
  expect((await publicView("bruno")).messages).toEqual(["Rude", "Rude"]);

  const { tips } = await app.expectOk("GET", "/analytics/recent", { token });
  const body = { hidden: true };
  await app.expectOk("PATCH", `/creators/tips/${tips[0].id}/message`, { token, body });
  expect((await publicView("bruno")).messages).toEqual(["", ""]);
});

test("a deleted creator is gone at once", async () => {
  const { token } = await app.creator("carla");
  expect((await publicView("carla")).statuses).toEqual([200, 200, 200]);
  await app.expectOk("DELETE", "/creators/me", { token });
  expect((await publicView("carla")).statuses).toEqual([404, 404, 404]);
});
