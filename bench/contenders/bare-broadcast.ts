import type { AddressInfo } from "node:net";
import { WebSocketServer } from "ws";
import { tipBody } from "../harness/tip-body.ts";

// No database, no subscriptions and no limits: only what the sockets cost.
const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
server.on("listening", () => process.send?.((server.address() as AddressInfo).port));
server.on("connection", (socket) => {
  socket.once("message", () => socket.send(JSON.stringify({ type: "error" })));
});

process.on("message", (n: number) => {
  const body = JSON.parse(tipBody(n)) as { id: string };
  const payload = { eventId: body.id, type: "tip.received", ...body };
  const frame = Buffer.from(JSON.stringify({ type: "event", payload, timestamp: Date.now() }));
  for (const socket of server.clients) socket.send(frame, { binary: false });
});
