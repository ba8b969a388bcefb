import { NEW_PAGE } from "../chain/chain-log.ts";
import type { Indexer } from "../chain/indexer.ts";
import type { Engine, AppOptions } from "../engine/engine.ts";
import type { ProductParts } from "../engine/product.ts";
import { isInvoicesAlone } from "../platform/config/contracts.ts";
import { HealthMonitor } from "../platform/health/monitor.ts";
import type { Server } from "../platform/http/server.ts";
import { startLoop, type Job, type Loop } from "../platform/loop.ts";
import { messageOf, OperatorError } from "../platform/operator-error.ts";
import { healthChecks } from "./checks.ts";
import { createEngine } from "./engine.ts";
import { createIndexer } from "./indexing.ts";
import { deliveryJobs } from "./messaging.ts";
import { productsOn } from "./products.ts";
import { buildServer, type Role } from "./server.ts";
import { openStorage, type Storage } from "./storage.ts";
import { listenForSockets, serveWebSocket } from "./websocket.ts";

export type { Role };

export interface App {
  engine: Engine;
  server: Server;
  jobs: Job[];
  indexer: Indexer;
  health: HealthMonitor;
  /** Listens, starts the background loops, and returns the server's URL. */
  start(): Promise<string>;
  /** Finishes the requests and sends in flight first. */
  close(): Promise<void>;
}

export async function createApp(options: AppOptions, role: Role = "all"): Promise<App> {
  const storage = await openStorage(options.settings);
  try {
    return await assemble(await createEngine(options, storage), storage, role);
  } catch (error) {
    await storage.close();
    throw error;
  }
}

async function assemble(engine: Engine, storage: Storage, role: Role): Promise<App> {
  const { settings, log } = engine;
  const indexer = await createIndexer(engine);
  const products: ProductParts[] = [];
  for (const product of productsOn(settings)) products.push(await product.create(engine));
  const health = new HealthMonitor(healthChecks(engine), engine);
  const server = await buildServer(engine, products, role, health);
  const readers = [
    ...(role === "api" ? [] : [deliveryJobs(engine)]),
    ...(role === "worker" ? [] : [serveWebSocket(server, engine, products)]),
  ];
  const jobs = [
    storage.listen((topic) =>
      (topic === NEW_PAGE ? [indexer] : readers).forEach(({ wake }) => wake()),
    ),
    ...readers.flatMap((reader) => reader.jobs),
    ...(role === "api" ? [] : [indexer, ...products].flatMap((each) => each.jobs)),
    health,
  ];
  let loops: Loop[] = [];
  let closeSocketPort: (() => void) | undefined;

  return {
    engine,
    server,
    jobs,
    indexer,
    health,
    async start() {
      const url = await server
        .listen({ host: settings.HOST, port: settings.PORT })
        .catch((error: unknown) => {
          throw new OperatorError(`Cannot listen; check HOST and PORT. ${messageOf(error)}`);
        });
      if (role !== "worker" && isInvoicesAlone(settings) && settings.PORT !== 0) {
        closeSocketPort = await listenForSockets(server, settings.HOST, settings.PORT + 1);
      }
      loops = [...jobs, ...storage.upkeep].map((job) => startLoop(job, log));
      return url;
    },
    async close() {
      closeSocketPort?.();
      await Promise.all([server.close(), ...loops.map((loop) => loop.stop())]);
      await Promise.all([engine.close(), storage.close()]);
    },
  };
}
