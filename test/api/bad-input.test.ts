import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { fingerprinter } from "../support/fingerprint.ts";
import { operationOf } from "../support/openapi.ts";
import { examples } from "./examples.ts";
import { startScene, tokenFor } from "./scene.ts";
import { anyFlaw, everyFlaw, placesOf, spoil } from "./spoil.ts";

const SEED = 2027;
const RANDOM_RUNS = 12;

/** How to read a refusal, by the prefix of its route. A product with another shape adds a line. */
const refusalShapes = {
  "/metrics": ({ error }) => ({ code: error, message: error }),
  "/": ({ error }) => error,
};

/** Refusals that are meant to leave a trace: wrong guesses at a code are counted. */
const RECORDED = ["INVALID_SMS_VERIFICATION_CODE"];

const { app, routes, newCreator, close } = await startScene();
afterAll(close);
const fingerprint = await fingerprinter(app.db);
let intact;

/** Routes share a creator until one of them may have used up or changed what the examples name. */
async function creatorFor({ name }) {
  const creator = (intact ??= await newCreator());
  if (/^(DELETE|PATCH)|verify|cancel/.test(name)) intact = undefined;
  return creator;
}

async function sendPastLimits(options) {
  const answer = await app.server.inject(options);
  if (answer.statusCode !== 429) return answer;
  app.clock.advance(MINUTE);
  return app.server.inject(options);
}

it.for(routes.map((route) => [route.name, route]))("%s", async ([, route]) => {
  const creator = await creatorFor(route);
  const places = placesOf(route, operationOf(app.server.swagger(), route));
  const [, readRefusal] = Object.entries(refusalShapes).find(([at]) => route.url.startsWith(at));
  let example, before;

  async function refusesClearlyOrSucceeds(flaw, isSignedIn) {
    example ??= (await examples[route.name]?.(creator, app)) ?? {};
    const options = spoil(route, example, flaw);
    const token = example.token ?? tokenFor(route, creator);
    if (isSignedIn) options.headers.authorization ??= `Bearer ${token}`;

    before ??= await fingerprint();
    const answer = await sendPastLimits(options);
    const story = `${options.url.slice(0, 200)} ${options.payload?.slice(0, 300) ?? ""}`;
    expect(answer.statusCode, `${story}\n${app.logLines.at(-1)}`).toBeLessThan(500);
    // A success may have used up the example's challenge or claim.
    if (answer.statusCode < 400) return void (example = before = undefined);

    const { code, message } = readRefusal(answer.json());
    expect([code, message], story).toEqual([
      expect.stringMatching(/./),
      expect.stringMatching(/./),
    ]);
    if (RECORDED.includes(code)) before = undefined;
    else expect(await fingerprint(), story).toEqual(before);
    // A URL that cannot be decoded has no fields yet.
    if (answer.statusCode === 400 && flaw.place && !flaw.escape) {
      const field = flaw.place[1].toLowerCase();
      // To a person, a slug is a name.
      const words = `${code} ${message}`.toLowerCase().replace(/\bname\b/, "name slug");
      expect(words, story).toContain(field);
    }
  }

  const known = everyFlaw(route, places).map((flaw) => [flaw, true]);
  await fc.assert(
    fc.asyncProperty(anyFlaw(route, places), fc.boolean(), refusesClearlyOrSucceeds),
    {
      seed: SEED,
      examples: known,
      numRuns: known.length + RANDOM_RUNS,
      endOnFailure: true,
    },
  );
});
