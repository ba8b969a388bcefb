import pLimit from "p-limit";
import { Gauge } from "prom-client";
import { Clients } from "../delivery/channels/websocket/clients.ts";
import { Feed } from "../delivery/channels/websocket/feed.ts";
import { socketRoute } from "../delivery/channels/websocket/route.ts";
import { routeUpgrades } from "../delivery/channels/websocket/upgrades.ts";
import { mount, type Server } from "../platform/http/server.ts";
import type { Job } from "../platform/loop.ts";
import type { Engine } from "./engine.ts";
import type { Product } from "./product.ts";

/** When every client reconnects at once, most of the pool stays free for requests and indexing. */
const CLIENT_QUERIES_AT_ONCE = 3;

/** Adds `/ws`. Answers its jobs, and how to tell them that there may be new events. */
export function serveWebSocket(
  server: Server,
  engine: Engine,
  products: Pick<Product, "audience">[],
): { jobs: Job[]; wake: () => void } {
  const audiences = products.flatMap(({ audience }) => audience ?? []);
  const feed = new Feed(engine.db);
  const clients = new Clients(engine);
  const context = { ...engine, audiences, feed, inTurn: pLimit(CLIENT_QUERIES_AT_ONCE) };
  mount(server, "", (scope) => socketRoute(scope, context, clients));
  routeUpgrades(server.server, server);

  new Gauge({
    name: "ledgerbell_websocket_connections",
    help: "Open WebSocket connections.",
    registers: [engine.metrics],
    collect() {
      this.set(clients.size);
    },
  });
  return { jobs: [feed, clients], wake: () => feed.wake() };
}
