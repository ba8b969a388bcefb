import { onTestFinished } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { createServer, mount } from "../../src/platform/http/server.ts";
import { movableClock } from "../support/clock.ts";
import { memoryLog } from "../support/log.ts";

/** The HTTP server alone, with a route for each kind of limit. It closes with the test. */
export async function startBareServer(environment = {}) {
  const clock = movableClock();
  const { log, lines } = memoryLog();
  const server = await createServer({ settings: readSettings(environment), clock, log });
  onTestFinished(() => server.close());

  const limit = { bucket: "pictures", perMinute: 2, code: "PICTURES_RATE_LIMITED" };
  server.get("/plain", () => "ok");
  server.get("/exempt", { config: { limit: false } }, () => "ok");
  server.get("/svg", { config: { limit } }, () => "ok");
  server.get("/png", { config: { limit } }, () => "ok");
  mount(server, "", (scope) => {
    scope.addHook("onRequest", async (request) => void (request.user = request.query.user));
    const own = { bucket: "own", perMinute: 1, code: "OWN", per: ({ user }) => user };
    scope.get("/own", { config: { limit: own } }, () => "ok");
  });

  /** Sends each request in turn: a path, or the options of `inject`. */
  async function statuses(...requests) {
    const answers = [];
    for (const request of requests) answers.push((await server.inject(request)).statusCode);
    return answers;
  }
  return { server, clock, statuses, logLines: lines };
}
