import { Dispatcher } from "../delivery/dispatcher.ts";
import { Pruner } from "../delivery/pruner.ts";
import type { Server } from "../platform/http/server.ts";
import type { Job } from "../platform/loop.ts";
import type { Engine } from "./engine.ts";

/** The jobs that deliver, and how to tell them that there may be new work. */
export function deliveryJobs(engine: Engine): { jobs: Job[]; wake: () => void } {
  const retrySchedule = (): number[] => engine.settings.DELIVERY_RETRY_SCHEDULE;
  const dispatcher = new Dispatcher({ ...engine, channel: engine.webhooks, retrySchedule });
  return { jobs: [dispatcher, new Pruner(engine)], wake: () => dispatcher.wake() };
}

export function messagingHealthRoutes(server: Server, engine: Engine): void {}

export function messagingRoutes(server: Server, engine: Engine): void {}
