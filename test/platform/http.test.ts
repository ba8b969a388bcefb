import { sql } from "kysely";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startApp } from "../support/app.ts";

let app;
beforeAll(async () => {
  app = await startApp({ METRICS_ENABLED: "true", GIT_COMMIT: "abc123" });
});
afterAll(() => app.close());

it("answers the health routes", async () => {
  expect(await app.expectOk("GET", "/health")).toEqual({ status: "ok", ts: expect.any(String) });
  expect((await app.expectOk("GET", "/health/live")).status).toBe("ok");
  expect(await app.expectOk("GET", "/health/ready")).toMatchObject({
    status: "ok",
    checks: { database: { status: "up" } },
  });
  expect(await app.expectOk("GET", "/health/version")).toEqual({
    version: expect.stringMatching(/^\d+\.\d+\.\d+$/),
    commit: "abc123",
    network: "local",
  });
});

it("gives every error one envelope", async () => {
  const send = (payload, type = "application/json") =>
    app.server.inject({
      method: "POST",
      url: "/api/v1/auth/challenge",
      headers: { "content-type": type },
      payload,
    });
  const answers = [
    await send("{"),
    await send(`"${"x".repeat(100_000)}"`),
    await send("<a/>", "text/xml"),
    await app.server.inject("/nowhere"),
    await app.server.inject("/api/v1/webhooks/%ff/deliveries"),
  ];
  expect(answers.map((answer) => [answer.statusCode, answer.json().error.code])).toEqual([
    [400, "BAD_REQUEST"],
    [413, "CLIENT_ERROR"],
    [415, "CLIENT_ERROR"],
    [404, "NOT_FOUND"],
    [400, "BAD_REQUEST"],
  ]);
});

it.each(["/api/v1/health", "/nowhere"])("sends the security headers from %s", async (url) => {
  expect((await app.server.inject(url)).headers).toMatchObject({
    "content-security-policy": "default-src 'none';frame-ancestors 'none'",
    "strict-transport-security": expect.stringContaining("max-age="),
    "x-content-type-options": "nosniff",
  });
});

it("keeps the text of a 500 for the log", async () => {
  const { token } = await app.signIn();
  await sql`alter table endpoints rename to misplaced`.execute(app.db);
  const { status, body } = await app.request("GET", "/webhooks", { token });
  await sql`alter table misplaced rename to endpoints`.execute(app.db);
  expect([status, body.error.message]).toEqual([500, "An unexpected error occurred."]);
  expect(app.logLines.join()).toContain("does not exist");
});

it("serves metrics without a token only to direct callers nearby", async () => {
  const status = async (more) => (await app.server.inject({ url: "/metrics", ...more })).statusCode;
  expect(await status({ remoteAddress: "127.0.0.1" })).toBe(200);
  expect(await status({ remoteAddress: "::ffff:10.1.2.3" })).toBe(200);
  expect(await status({ remoteAddress: "192.0.78.1" })).toBe(403);
  expect(await status({ headers: { "x-forwarded-for": "192.0.78.1" } })).toBe(403);
});

it("gives the envelope even to a request too large to reach a route", async () => {
  const origin = await app.server.listen({ host: "127.0.0.1", port: 0 });
  const answer = await fetch(`${origin}/api/v1/creators/${"a".repeat(20_000)}`);
  expect([answer.status, (await answer.json()).error.code]).toEqual([431, "CLIENT_ERROR"]);
});
