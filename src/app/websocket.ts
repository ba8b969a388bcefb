import { once } from "node:events";
import { createServer } from "node:http";
import pLimit from "p-limit";
import { Gauge } from "prom-client";
import { Clients } from "../delivery/channels/websocket/clients.ts";
import { Feed } from "../delivery/channels/websocket/feed.ts";
import { socketRoute } from "../delivery/channels/websocket/route.ts";
import { routeUpgrades } from "../delivery/channels/websocket/upgrades.ts";
import { forRequests, type Engine } from "../engine/engine.ts";
import type { ProductParts } from "../engine/product.ts";
import { isInvoicesAlone } from "../platform/config/contracts.ts";
import type { Settings } from "../platform/config/settings.ts";
import { mount, type Server } from "../platform/http/server.ts";
import type { Job } from "../platform/loop.ts";
import { messageOf, OperatorError } from "../platform/operator-error.ts";

/** When every client reconnects at once, other requests still get connections. */
const CLIENT_QUERIES_AT_ONCE = 3;

/** Adds `/ws`. Returns its jobs, and how to tell them that there may be new events. */
export function serveWebSocket(
  server: Server,
  engine: Engine,
  products: Pick<ProductParts, "audience">[],
): { jobs: Job[]; wake: () => void } {
  const audiences = products.flatMap(({ audience }) => audience ?? []);
  const feed = new Feed(engine.db);
  const clients = new Clients(engine);
  const context = {
    ...forRequests(engine),
    audiences,
    feed,
    limitQueries: pLimit(CLIENT_QUERIES_AT_ONCE),
  };
  const openToAll = isOpenToAll(engine.settings);
  mount(server, "", (scope) => socketRoute(scope, { ...context, openToAll }, clients));
  routeUpgrades(server.server, server);

  new Gauge({
    name: "ledgerbell_websocket_connections",
    help: "Open WebSocket connections.",
    registers: [engine.metrics],
    collect() {
      this.set(clients.size);
    },
  });
  return { jobs: [feed, clients, engine.sessions], wake: () => feed.wake() };
}

/** ILN's clients send a token only if one is set. Beside tips, an address has private events too. */
function isOpenToAll(settings: Settings): boolean {
  const { INVOICES_OPEN_API: isOpen, NOTIFICATIONS_WS_AUTH_TOKEN: token } = settings;
  return isOpen && token === undefined && isInvoicesAlone(settings);
}

/** Serves `/ws` on a second port, where ILN's clients look for it. Returns how to stop listening. */
export async function listenForSockets(
  server: Server,
  host: string,
  port: number,
): Promise<() => void> {
  const http = createServer((_request, response) => {
    response
      .writeHead(426, { upgrade: "websocket" })
      .end("Connect to /ws with a WebSocket client.");
  });
  routeUpgrades(http, server);
  try {
    await once(http.listen(port, host), "listening");
  } catch (error) {
    throw new OperatorError(`Cannot listen for WebSockets on PORT + 1. ${messageOf(error)}`);
  }
  // Open sockets are `server`'s clients, and it says goodbye to them.
  return () => http.close().closeAllConnections();
}
