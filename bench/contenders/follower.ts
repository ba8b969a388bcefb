import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { systemClock } from "../../src/platform/clock.ts";
import { createLog } from "../../src/platform/log.ts";

// The product's own follower, without the dispatcher: deliveries are written, but not sent.
const settings = readSettings(process.env);
const app = await createApp({ settings, clock: systemClock, log: createLog(settings) });
const follower = app.jobs.find(({ name }) => name.endsWith("follower"));
const never = new AbortController().signal;

const started = performance.now();
while ((await follower?.runOnce(never)) === 0);
const seconds = (performance.now() - started) / 1000;
await app.close();
process.send?.(seconds);
