import { setTimeout as sleep } from "node:timers/promises";
import { createApp } from "../../src/app/app.ts";
import { sourcesOf } from "../../src/app/indexing.ts";
import { readSettings } from "../../src/app/settings.ts";
import { streamStatus } from "../../src/chain/status.ts";
import { systemClock } from "../../src/platform/clock.ts";
import { createLog } from "../../src/platform/log.ts";
import { startLoop } from "../../src/platform/loop.ts";

// The product's own follower and consumers, without the dispatcher: deliveries are written, but not
// sent.
const settings = readSettings(process.env);
const log = createLog(settings);
const app = await createApp({ settings, clock: systemClock, log });

async function isAtHead(stream: string): Promise<boolean> {
  const status = await streamStatus(app.engine.db, stream);
  return Boolean(status?.headLedger) && status?.cursorLedger === status?.headLedger;
}

const started = performance.now();
const loops = app.indexer.jobs.map((job) => startLoop(job, log));
for (const { name } of sourcesOf(settings)) while (!(await isAtHead(name))) await sleep(50);
const seconds = (performance.now() - started) / 1000;
await Promise.all(loops.map((loop) => loop.stop()));
await app.close();
process.send?.(seconds);
