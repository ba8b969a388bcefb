import { isDeepStrictEqual } from "node:util";
import { afterAll, describe, expect, it } from "vitest";
import { examples } from "./examples.ts";
import { schemesOf, startScene, urlOf } from "./scene.ts";

const { app, routes, newCreator, close } = await startScene();
afterAll(close);
const victim = await newCreator();

const guarded = routes.filter((route) => schemesOf(route).length > 0);
const needsSession = (route) => schemesOf(route).includes("session");
const operatorOnly = guarded.filter((route) => !needsSession(route));
const forCreators = routes.filter((route) => !operatorOnly.includes(route));

const exampleOf = (route, creator) => examples[route.name]?.(creator, app) ?? {};

function send(route, request, token) {
  return app.request(route.method, urlOf(route, request), {
    root: true,
    token,
    body: request.body,
  });
}

/** All that a creator can read of their own account. */
async function viewOf(creator) {
  const view = {};
  for (const route of routes.filter((each) => each.method === "GET" && needsSession(each))) {
    const { status, text } = await send(route, await exampleOf(route, creator), creator.token);
    view[route.name] = `${status} ${text}`;
  }
  return view;
}

it("has an example for every route with a session or a path parameter, and none to spare", () => {
  const needed = forCreators.filter(
    (route) => needsSession(route) || (route.url.includes(":") && !route.schema?.hide),
  );
  expect(needed.map(({ name }) => name).filter((name) => !(name in examples))).toEqual([]);
  expect(routes.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(examples)));
});

it("counts nothing of another creator's into one's own lists and sums", async () => {
  const before = await viewOf(victim);
  expect(Object.values(before).filter((answer) => !answer.startsWith("200"))).toEqual([]);
  await newCreator();
  expect(await viewOf(victim)).toEqual(before);
});

it.for(guarded.map((route) => [route.name, route]))("%s refuses a stranger", async ([, route]) => {
  const request = await exampleOf(route, victim);
  const wrongTokens = needsSession(route)
    ? [undefined, victim.emailToken]
    : [undefined, victim.token];
  for (const token of wrongTokens) {
    expect((await send(route, request, token)).status).toBeOneOf([401, 403]);
  }
});

describe("another creator neither reads nor changes the victim's data through", () => {
  const covered = forCreators.filter(({ name }) => name in examples);
  let reader;

  it.for(covered.map((route) => [route.name, route]))("%s", async ([, route]) => {
    const intruder = route.method === "GET" ? (reader ??= await newCreator()) : await newCreator();
    const [own, theirs] = [await exampleOf(route, intruder), await exampleOf(route, victim)];
    const before = await viewOf(victim);
    let unknown = own.isPublic ? victim.secrets : [...victim.secrets, ...victim.marks];

    async function attempt(request) {
      const { status, text } = await send(route, request, request.token ?? intruder.token);
      // What the intruder sent, they knew already.
      unknown = unknown.filter((value) => !JSON.stringify(request).includes(value));
      expect(unknown.filter((value) => text.includes(value))).toEqual([]);
      return status;
    }

    for (const request of own.isSignedLink ? [] : trespasses(own, theirs)) {
      const status = await attempt(request);
      if (own.params) expect(status).toBe(own.isPublic ? 200 : 404);
    }
    // That their own request works shows that those above were refused for whose they were.
    expect(await attempt(own)).toBeLessThan(300);
    expect(await viewOf(victim)).toEqual(before);
  });
});

/** The victim's request, and the intruder's with each one of the victim's ids in turn, where they differ. */
function trespasses(own, theirs) {
  const mixed = Object.entries(theirs.params ?? {}).map(([name, id]) => ({
    ...own,
    params: { ...own.params, [name]: id },
  }));
  return [theirs, ...mixed].filter((request) => !isDeepStrictEqual(request, own));
}
