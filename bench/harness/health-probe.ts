import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";

// Asks a server for its readiness ten times a second, and reports the slowest answer after the
// first. It is a process of its own, so that a busy receiver does not add to the times.
const url = `http://127.0.0.1:${process.argv[2] ?? ""}/api/v1/health/ready`;

async function isReady(): Promise<boolean> {
  const response = await request(url).catch(() => undefined);
  await response?.body.dump();
  return response?.statusCode === 200;
}

let slowest = 0;
process.on("message", () => process.send?.(String(slowest)));
while (!(await isReady())) await sleep(50);
for (;;) {
  await sleep(100);
  const askedAt = performance.now();
  const took = (await isReady()) ? performance.now() - askedAt : Infinity;
  slowest = Math.max(slowest, took);
}
