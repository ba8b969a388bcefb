import { once } from "node:events";
import { queues, type QueueName } from "./queues/all.ts";

const [name, url = "", concurrency] = process.argv.slice(2);
const stopped = once(process, "SIGTERM");
const stop = await queues[name as QueueName].work(url, Number(concurrency));
await stopped;
await stop();
process.exit();
