import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../src/platform/clock.ts";
import { startBareServer } from "./server-rig.ts";

const from = (remoteAddress: string, forwardedFor?: string) => ({
  url: "/plain",
  remoteAddress,
  headers: forwardedFor ? { "x-forwarded-for": forwardedFor } : {},
});

describe("budgets", () => {
  it("counts down, refuses, and starts afresh when the window ends", async () => {
    const { server, clock } = await startBareServer({
      RATE_LIMIT_MAX: "2",
      RATE_LIMIT_WINDOW: "1 hour",
    });
    expect((await server.inject("/plain")).headers).toMatchObject({
      "x-ratelimit-limit": "2",
      "x-ratelimit-remaining": "1",
      "x-ratelimit-reset": "3600",
    });
    expect((await server.inject("/plain")).headers).not.toHaveProperty("retry-after");

    clock.advance(50 * MINUTE);
    const refused = await server.inject("/plain");
    expect([refused.statusCode, refused.json().error.code]).toEqual([429, "TOO_MANY_REQUESTS"]);
    expect(refused.headers["x-ratelimit-remaining"]).toBe("0");
    const wait = Number(refused.headers["retry-after"]);
    expect(wait).toBeLessThanOrEqual(600);

    clock.advance(wait * SECOND);
    expect((await server.inject("/plain")).headers["x-ratelimit-remaining"]).toBe("1");
  });

  it("shares a named bucket between routes, apart from the global budget", async () => {
    const { server, clock, statuses } = await startBareServer({ RATE_LIMIT_MAX: "1" });
    expect(await statuses("/svg", "/png", "/plain", "/plain")).toEqual([200, 200, 200, 429]);
    expect((await server.inject("/svg")).json().error.code).toBe("PICTURES_RATE_LIMITED");
    expect(await statuses({ method: "HEAD", url: "/png" })).toEqual([429]);
    clock.advance(MINUTE);
    expect(await statuses("/png")).toEqual([200]);
  });

  it("counts unknown routes, and never an exempt one", async () => {
    const { statuses } = await startBareServer({ RATE_LIMIT_MAX: "1" });
    const answers = await statuses("/exempt", "/nowhere", "/nowhere", "/exempt");
    expect(answers).toEqual([200, 404, 429, 200]);
  });

  it("asks whom to count once the caller is known", async () => {
    const { statuses } = await startBareServer();
    expect(await statuses("/own?user=a", "/own?user=b", "/own?user=a")).toEqual([200, 200, 429]);
  });

  it("lets exactly the budget through when requests come at once", async () => {
    const { server } = await startBareServer({ RATE_LIMIT_MAX: "7" });
    const answers = await Promise.all(Array.from({ length: 30 }, () => server.inject("/plain")));
    expect(answers.filter(({ statusCode }) => statusCode === 200)).toHaveLength(7);
  });

  it("forgets idle callers rather than grow, and remembers busy ones", async () => {
    const { counters } = (await startBareServer()).server;
    const hit = async (key) => (await counters.hit(key, 10 * MINUTE)).count;
    await hit("idle");
    for (let caller = 0; caller < 60_000; caller++) {
      await hit(caller % 10_000 === 0 ? "busy" : String(caller));
    }
    expect([await hit("idle"), await hit("busy")]).toEqual([1, 7]);
  });
});

describe("callers", () => {
  it.each([
    ["192.0.2.1", "192.0.2.2", 200],
    ["192.0.2.1", "::ffff:192.0.2.1", 429],
    ["::ffff:192.0.2.1", "::ffff:192.0.2.2", 200],
    ["2001:db8:0:1::1", "2001:DB8:0:1:ffff::2", 429],
    ["2001:db8:0:1::1", "2001:db8:0:2::1", 200],
    ["fe80::1%eth0", "fe80::2%eth0", 429],
  ])("after %s has spent its budget, %s gets %i", async (first, second, status) => {
    const { statuses } = await startBareServer({ RATE_LIMIT_MAX: "1" });
    expect(await statuses(from(first), from(second))).toEqual([200, status]);
  });

  it.each([
    ["0", "192.0.2.1", "192.0.2.2", 429],
    ["1", "192.0.2.1", "192.0.2.2", 200],
    ["1", "198.51.100.1, 192.0.2.1", "198.51.100.2, 192.0.2.1", 429],
    ["2", "192.0.2.1, 10.0.0.2", "192.0.2.2, 10.0.0.2", 200],
    ["1", "192.0.2.1:50001", "192.0.2.1:50002", 429],
    ["1", "[2001:db8::1]:50001", "2001:db8::2", 429],
    ["1", "unknown", "unknown", 429],
  ])("with TRUST_PROXY=%s, X-Forwarded-For %j then %j gets %i", async (hops, one, two, status) => {
    const { statuses } = await startBareServer({ RATE_LIMIT_MAX: "1", TRUST_PROXY: hops });
    expect(await statuses(from("10.0.0.1", one), from("10.0.0.1", two))).toEqual([200, status]);
  });
});
