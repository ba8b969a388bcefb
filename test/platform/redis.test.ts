import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { describe, expect, it, onTestFinished } from "vitest";
import { startApp } from "../support/app.ts";
import { startRelay } from "../support/relay.ts";
import { startBareServer } from "./server-rig.ts";

/** Set by `npm run test:postgres`. */
const redisUrl = process.env.TEST_REDIS_URL;

const connected = ({ server }) => expect.poll(() => server.redis.status).toBe("ready");

/** A request by a caller that no other test has counted. */
const newCaller = () => ({ url: "/plain", headers: { "x-forwarded-for": randomUUID() } });

async function startProcess(REDIS_URL, more = {}) {
  const rig = await startBareServer({ REDIS_URL, TRUST_PROXY: "1", RATE_LIMIT_MAX: "5", ...more });
  await connected(rig);
  return rig;
}

describe.skipIf(!redisUrl)("with Redis", () => {
  it("gives processes one budget between them", async () => {
    const processes = [await startProcess(redisUrl), await startProcess(redisUrl)];
    const request = newCaller();
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, turn) => processes[turn % 2].server.inject(request)),
    );
    expect(answers.filter(({ statusCode }) => statusCode === 200)).toHaveLength(5);
  });

  it("starts afresh when the window ends", async () => {
    const { counters } = (await startProcess(redisUrl)).server;
    const key = randomUUID();
    await counters.hit(key, 200);
    await expect.poll(async () => (await counters.hit(key, 200)).count).toBe(1);
  });

  it.each(["cut", "silent"])("counts on by itself while the link is %s", async (fault) => {
    const link = await startRelay(redisUrl);
    const [ours, other] = [await startProcess(link.url), await startProcess(redisUrl)];
    const request = newCaller();
    await other.statuses(request, request);
    await ours.statuses(request);

    link.make(fault);
    expect(await ours.statuses(request)).toEqual([200]);
    // The connection is given up, so no later request waits for it.
    expect(ours.server.redis.status).not.toBe("ready");
    expect(await ours.statuses(request, request)).toEqual([200, 429]);

    link.make("open");
    await connected(ours);
    const next = newCaller();
    await other.statuses(next);
    expect((await ours.server.inject(next)).headers["x-ratelimit-remaining"]).toBe("3");
  });

  it("shows Redis in readiness, stays ready without it, and logs the outage once", async () => {
    const link = await startRelay(redisUrl);
    link.make("cut");
    const app = await startApp({ REDIS_URL: link.url });
    onTestFinished(() => app.close());
    const readiness = () => app.expectOk("GET", "/health/ready");

    expect(await readiness()).toMatchObject({
      status: "ok",
      checks: { redis: { status: "down" } },
    });
    await app.signIn();
    await once(app.server.redis, "reconnecting").catch(() => undefined);

    link.make("open");
    await expect.poll(async () => (await readiness()).checks.redis.status).toBe("up");
    expect(app.logLines.filter((line) => line.includes("Redis is down"))).toHaveLength(1);
  });
});
