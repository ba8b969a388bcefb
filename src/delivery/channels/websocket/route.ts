import { WebSocketServer } from "ws";
import { z } from "zod";
import { SECOND } from "../../../platform/clock.ts";
import { ApiError } from "../../../platform/http/api-error.ts";
import { errorSchema } from "../../../platform/http/error-reply.ts";
import { callerOf } from "../../../platform/http/rate-limits.ts";
import type { Server } from "../../../platform/http/server.ts";
import { Client, type ClientContext } from "./client.ts";
import type { Clients } from "./clients.ts";
import { permissionsOf, type Credentials } from "./permissions.ts";
import { isUpgrade } from "./upgrades.ts";

/** How long a client has to answer a close frame. One that has stopped reading never will. */
const CLOSE_TIMEOUT = 2 * SECOND;

const schema = {
  summary: "Open a WebSocket for live events",
  tags: ["WebSocket"],
  querystring: z.object({
    token: z
      .string()
      .optional()
      .describe("A session's, or `NOTIFICATIONS_WS_AUTH_TOKEN`. Public feeds need none."),
  }),
  response: {
    101: z.null().describe("The socket is open."),
    401: errorSchema,
    426: errorSchema,
    429: errorSchema,
    503: errorSchema,
  },
};

export function socketRoute(
  server: Server,
  context: ClientContext & Credentials,
  clients: Clients,
): void {
  const options = {
    noServer: true,
    clientTracking: false,
    maxPayload: context.settings.WS_MAX_FRAME_BYTES,
    closeTimeout: CLOSE_TIMEOUT,
  };
  const handshakes = new WebSocketServer(options);

  server.get("/ws", { schema }, async (request, reply) => {
    const { raw } = request;
    if (!isUpgrade(raw)) {
      void reply.header("upgrade", "websocket");
      throw new ApiError(426, "UPGRADE_REQUIRED", "Connect with a WebSocket client.");
    }
    // A client that has hung up already has no IP address left to read.
    if (raw.socket.destroyed) return void reply.hijack();
    const ip = callerOf(request);
    clients.assertRoomFor(ip);
    const permissions = await permissionsOf(context, request);
    // Others may have come in while the token was being checked.
    clients.assertRoomFor(ip);

    reply.hijack().raw.detachSocket(raw.socket);
    handshakes.handleUpgrade(raw, raw.socket, Buffer.alloc(0), (socket) => {
      clients.add(new Client(context, socket, permissions), ip);
    });
  });

  server.addHook("preClose", async () => {
    handshakes.close();
    await clients.closeAll();
  });
}
