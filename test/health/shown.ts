import { expect } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { ADMIN_TOKEN } from "../admin/world.ts";

export const WATCHED = { ADMIN_TOKEN, METRICS_ENABLED: "true" };

const PINO_LEVELS = { 30: "ok", 40: "warning", 50: "fault" };

/**
 * One check's level and words, once the console's API, the public route, the metrics and the log
 * have been seen to agree on it.
 */
export async function shown(app, name) {
  const { status, checks } = await app.expectOk("GET", "/api/admin/checks", {
    root: true,
    token: ADMIN_TOKEN,
  });
  const { level, findings } = checks.find((check) => check.name === name);

  const route = await app.request("GET", "/health/status");
  expect(route.body).toEqual({ status, checks: expect.objectContaining({ [name]: level }) });
  expect(route.status).toBe(status === "fault" ? 503 : 200);

  const figure = ["ok", "warning", "fault"].indexOf(level);
  const metrics = await app.expectOk("GET", "/metrics", { root: true });
  expect(metrics).toContain(`ledgerbell_health{check="${name}"} ${figure}`);

  // The monitor logs nothing just after a start.
  app.clock.advance(MINUTE / 2);
  await app.jobs("health monitor")[0].runOnce();
  const logged = app.logLines.map((line) => JSON.parse(line)).filter(({ check }) => check === name);
  const lastChange = logged.slice(-findings.length).map((line) => PINO_LEVELS[line.level]);
  expect(logged.length > 0 ? lastChange : ["ok"]).toContain(level);

  return `${level}: ${findings.map(({ text, fix = "" }) => `${text} ${fix}`).join(" ")}`;
}
