import { ServerResponse, type IncomingMessage, type Server as HttpServer } from "node:http";
import type { Socket } from "node:net";
import type { Server } from "../../../platform/http/server.ts";

const upgrading = new WeakSet<IncomingMessage>();

export function isUpgrade(request: IncomingMessage): boolean {
  return upgrading.has(request);
}

/**
 * Sends the WebSocket handshakes that reach `http` through the routes of `server`, where they meet
 * the same hooks, limits and errors as any request. `http` may be another server than its own.
 */
export function routeUpgrades(http: HttpServer, server: Server): void {
  http.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.unshift(head);
    if (request.headers.upgrade?.toLowerCase() !== "websocket") {
      serveWithoutUpgrade(http, request, socket);
      return;
    }
    upgrading.add(request);
    // Node has let go of the socket, and no longer handles its errors or its end.
    socket.on("error", () => socket.destroy());
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.on("finish", () => socket.destroySoon());
    try {
      response.assignSocket(socket);
    } catch {
      // The handshake was pipelined behind a request that is still being answered.
      socket.destroy();
      return;
    }
    server.routing(request, response);
  });
}

/**
 * Node gives the listener every request with an `Upgrade` header, and Java's HTTP client offers
 * `h2c` on ordinary calls. Those go back to the server as a new connection, without the offer.
 */
function serveWithoutUpgrade(http: HttpServer, request: IncomingMessage, socket: Socket): void {
  const { method = "", url = "", httpVersion, headersDistinct } = request;
  const headers = Object.entries(headersDistinct)
    .filter(([name]) => name !== "upgrade")
    .flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`));
  socket.unshift(`${method} ${url} HTTP/${httpVersion}\r\n${headers.join("")}\r\n`, "latin1");
  http.emit("connection", socket);
}
