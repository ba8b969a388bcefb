import { expect, it, onTestFinished } from "vitest";
import { startApp } from "../support/app.ts";

it("takes every field that Novatip's web client sends for a profile and its books", async () => {
  const app = await startApp();
  onTestFinished(() => app.close());
  const { token, wallet } = await app.signIn();
  const calls = [
    ["GET", "/creators/check/ada"],
    ["POST", "/creators/claim", { slug: "ada", jarId: "@ada", displayName: "Ada", bio: "Hi" }],
    ["PATCH", "/creators/me", { displayName: "A", bio: null, avatarUrl: null, email: null }],
    ["PATCH", "/creators/me/splits", { splits: [{ to: wallet.address, bps: 10_000 }] }],
    ["PATCH", "/creators/me/slug", { slug: "ada2" }],
    ["GET", "/creators/ada2"],
    ["GET", "/resolve/ada2"],
    ["GET", "/analytics/totals"],
    ["GET", "/analytics/timeseries?days=30"],
    ["GET", "/analytics/top-supporters?limit=10"],
    ["GET", "/analytics/recent?limit=20&offset=0"],
    ["GET", "/analytics/collaborators"],
  ];
  for (const [method, path, body] of calls) {
    expect((await app.request(method, path, { token, body })).status, path).toBeLessThan(300);
  }
});
