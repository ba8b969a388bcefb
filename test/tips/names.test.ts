import { afterAll, beforeAll, expect, it } from "vitest";
import { SECOND } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { claim } from "./world.ts";

let app;
beforeAll(async () => {
  app = await startApp();
});
afterAll(() => app.close());

async function rename({ token }, slug: string) {
  app.clock.advance(SECOND);
  return app.request("PATCH", "/creators/me/slug", { token, body: { slug } });
}

async function unavailable(slugs: string[]) {
  const answers = await Promise.all(
    slugs.map((slug) => app.expectOk("GET", `/creators/check/${slug}`)),
  );
  return answers.filter(({ available }) => !available).map(({ slug }) => slug);
}

it("answers a repeated claim as it did the first", async () => {
  const session = await app.signIn();
  const profile = { displayName: " Ann ", bio: "" };
  const [first, second] = await Promise.all([1, 2].map(() => claim(app, session, "ann", profile)));
  expect([first.status, second.status]).toEqual([201, 201]);
  expect(second.body).toEqual(first.body);
});

it("lets no late copy of a claim undo an edit", async () => {
  const session = await app.signIn();
  await claim(app, session, "bob", { bio: "old" });
  await app.expectOk("PATCH", "/creators/me", { token: session.token, body: { bio: "new" } });
  const late = await claim(app, session, "bob", { bio: "old" });
  expect(late.body.error.code).toBe("ALREADY_CLAIMED");
  expect((await app.expectOk("GET", "/creators/bob")).creator.bio).toBe("new");
});

it("holds only the last three names of a creator who renames 40 times", async () => {
  const creator = await app.creator("restless");
  const names = Array.from({ length: 40 }, (_, n) => `name${n}`);
  for (const name of names) expect((await rename(creator, name)).status).toBe(200);
  expect(await unavailable(["restless", ...names])).toEqual(["restless", ...names.slice(-4)]);
});

it("does not count a name that was taken back among those held", async () => {
  const creator = await app.creator("wavering");
  for (const name of ["one", "two", "three", "four", "three"]) await rename(creator, name);
  expect(await unavailable(["one", "two", "four"])).toEqual(["one", "two", "four"]);
});

it("refuses in words that the person who typed the name knows", async () => {
  const [owner, other, newcomer] = [
    await app.creator("taken"),
    await app.creator("other"),
    await app.signIn(),
  ];
  const refusals = [
    await rename(other, "taken"),
    await rename(other, "admin"),
    await rename(other, "a b c"),
    await rename(newcomer, "fresh"),
    await claim(app, owner, "second"),
    await app.request("GET", "/creators/nobody"),
  ];
  for (const { body } of refusals) expect(body.error.message).toMatch(/^(?!.*slug).*name/i);
});
