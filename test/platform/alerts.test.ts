import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { startApp } from "../support/app.ts";
import { someToken } from "../tips/world.ts";

const rules = readFileSync("deploy/alerts.yml", "utf8");
const found = (text, pattern) => [...new Set(text.match(pattern))];

it("alerts only on metrics that are served", async () => {
  const app = await startApp({ METRICS_ENABLED: "true", NOTIFICATIONS_CONTRACT_ID: someToken() });
  onTestFinished(() => app.close());
  const scrape = await app.expectOk("GET", "/metrics", { root: true });
  const named = found(rules, /\b(ledgerbell|novatip)(_[a-z]+)+\b/g);
  expect(named).toContain("ledgerbell_health");
  expect(found(scrape, /(?<=^# TYPE )\w+/gm)).toEqual(expect.arrayContaining(named));
});

it("has a section of the runbook for each alert", () => {
  const runbook = readFileSync("docs/runbook.md", "utf8");
  expect(found(runbook, /(?<=^## )Ledgerbell\w+/gm)).toEqual(found(rules, /(?<=alert: )\w+/g));
});

it("fires and resolves as Prometheus reckons it", ({ skip }) => {
  const run = spawnSync("promtool", ["test", "rules", "test/platform/alert-cases.yml"], {
    encoding: "utf8",
  });
  skip(run.error !== undefined, "promtool, which comes with Prometheus, is not on the PATH");
  expect(run.stdout + run.stderr).toContain("SUCCESS");
});
