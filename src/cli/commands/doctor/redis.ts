import { Redis } from "ioredis";
import { SECOND } from "../../../platform/clock.ts";
import { ok, warning, type Finding } from "../../../platform/health/check.ts";

const TIMEOUT = 5 * SECOND;

export async function checkRedis(url: string | undefined): Promise<Finding[]> {
  if (url === undefined) return [];
  const redis = new Redis(url, {
    retryStrategy: () => null,
    connectTimeout: TIMEOUT,
    commandTimeout: TIMEOUT,
  });
  // The command fails too. Unheard, this event would be printed.
  redis.on("error", () => undefined);
  try {
    await redis.ping();
    return [ok("It answers.")];
  } catch {
    return [
      warning(
        "It cannot be used, so each process counts requests by itself.",
        "Check REDIS_URL. With one process, remove it.",
      ),
    ];
  } finally {
    redis.disconnect();
  }
}
