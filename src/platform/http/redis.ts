import type { FastifyBaseLogger } from "fastify";
import type { Redis } from "ioredis";

const LONGEST_SILENCE_MS = 250;

/** Connects in the background. While Redis is away, commands fail at once instead of waiting. */
export async function connectRedis(url: string, log: FastifyBaseLogger): Promise<Redis> {
  const { Redis } = await import("ioredis");
  const redis = new Redis(url, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    // Dropping a silent connection makes a Redis that hangs cost one wait, not one a request.
    socketTimeout: LONGEST_SILENCE_MS,
    disconnectTimeout: LONGEST_SILENCE_MS,
  });

  let isDown = false;
  redis.on("error", (error) => {
    if (!isDown) log.warn({ err: error }, "Redis is down; each process counts requests by itself");
    isDown = true;
  });
  redis.on("ready", () => {
    if (isDown) log.info("Redis is back");
    isDown = false;
  });
  return redis;
}
