import { expect, it } from "vitest";
import { startBareServer } from "./server-rig.ts";

const production = { NODE_ENV: "production", APP_BASE_URL: "https://tips.example/app" };
const listed = { ...production, CORS_ALLOWED_ORIGINS: "https://a.example/, https://B.example" };

it.each([
  [{}, "https://any.example", true],
  [production, "https://tips.example", true],
  [production, "https://tips.example.net", false],
  [listed, "https://b.example", true],
  [listed, "https://tips.example", false],
])("with %j, is %s allowed? %s", async (environment, origin, allowed) => {
  const { server } = await startBareServer(environment);
  const { headers } = await server.inject({ url: "/plain", headers: { origin } });
  expect(headers["access-control-allow-origin"]).toBe(allowed ? origin : undefined);
});

it("charges nothing for a preflight, and lets a browser read a 429", async () => {
  const { server, statuses } = await startBareServer({ ...production, RATE_LIMIT_MAX: "1" });
  const origin = "https://tips.example";
  const headers = { origin, "access-control-request-method": "PATCH" };
  const preflight = { method: "OPTIONS", url: "/plain", headers };
  expect(await statuses(preflight, "/plain", preflight)).toEqual([204, 200, 204]);

  const refused = await server.inject({ url: "/plain", headers: { origin } });
  expect(refused.statusCode).toBe(429);
  expect(refused.headers).toMatchObject({
    "access-control-allow-origin": origin,
    "access-control-allow-credentials": "true",
    "access-control-expose-headers":
      "Content-Disposition, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, Retry-After",
  });
});
