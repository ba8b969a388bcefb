import { Redis } from "ioredis";
import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { systemClock } from "../../src/platform/clock.ts";
import { createLog } from "../../src/platform/log.ts";

// The product, and given a Redis, the same with the usual cache in front of its handlers. That
// one stores whole bodies for a minute, pipelines its reads, and is never invalidated.
const [redisUrl] = process.argv.slice(2);
const settings = readSettings(process.env);
const app = await createApp({ settings, clock: systemClock, log: createLog(settings) });

if (redisUrl) {
  const redis = new Redis(redisUrl, { enableAutoPipelining: true });
  const missed = new WeakSet<object>();
  app.server.addHook("preHandler", async (request, reply) => {
    const body = await redis.getBuffer(request.url);
    if (!body) return void missed.add(request);
    return reply.type("application/json").header("cache-control", "public, max-age=60").send(body);
  });
  app.server.addHook<string | Buffer>("onSend", (request, _reply, body, done) => {
    if (missed.has(request)) void redis.set(request.url, body, "EX", 60);
    done();
  });
}
await app.start();
