import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { everyLimitAt } from "../../src/platform/config/groups/limits.ts";
import { startApp } from "../support/app.ts";
import { routeTable } from "../support/traffic.ts";

let app;
beforeAll(async () => {
  const unset = Object.keys(everyLimitAt(1)).map((name) => [name, undefined]);
  app = await startApp(Object.fromEntries(unset));
});
beforeEach(() => app.clock.advance(MINUTE));
afterAll(() => app.close());

async function untilRefused(method, path, options?) {
  for (let allowed = 0; allowed < 1000; allowed++) {
    const { status, body } = await app.request(method, path, options);
    if (status === 429) return [allowed, body.error.code];
  }
  return "never refused";
}

it("allows five challenges a minute and, apart from them, five attempts", async () => {
  expect(await untilRefused("POST", "/auth/challenge")).toEqual([5, "AUTH_RATE_LIMITED"]);
  expect(await untilRefused("POST", "/auth/verify")).toEqual([5, "AUTH_RATE_LIMITED"]);
});

it("counts wrong tokens against the global budget, and still answers health checks", async () => {
  const guess = { token: "guess" };
  expect(await untilRefused("GET", "/auth/me", guess)).toEqual([100, "TOO_MANY_REQUESTS"]);

  const health = (await routeTable(app.server)).filter(({ url }) => url.includes("/health"));
  expect(health.length).toBeGreaterThanOrEqual(5);
  for (const { url } of health) {
    const { status, headers } = await app.request("GET", url, { root: true });
    expect([url, status, headers["x-ratelimit-limit"]]).toEqual([url, 200, undefined]);
  }
});
