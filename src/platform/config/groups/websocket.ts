import { integer, text } from "../values.ts";

export const websocket = {
  NOTIFICATIONS_WS_AUTH_TOKEN: text.optional().describe("Lets its holder follow any address."),
  WS_MAX_CONNECTIONS: integer(1).prefault("1000").describe("Open sockets per process."),
  WS_MAX_CONNECTIONS_PER_IP: integer(1)
    .prefault("5")
    .describe("Open sockets per process and IP address, or IPv6 /64. See `TRUST_PROXY`."),
  WS_HEARTBEAT_INTERVAL_MS: integer(100)
    .prefault("30000")
    .describe("The time between pings. A client that is silent for twice as long is dropped."),
  WS_MAX_FRAME_BYTES: integer(256).prefault("8192").describe("The largest frame from a client."),
  WS_MAX_FRAMES_PER_MINUTE: integer(1).prefault("300").describe("Frames from one client."),
  WS_MAX_SUBSCRIPTIONS: integer(1, 10_000)
    .prefault("100")
    .describe("Addresses and slugs that one client follows."),
  WS_MAX_BUFFERED_BYTES: integer(1024)
    .prefault("1048576")
    .describe("Unsent bytes at which a client that does not keep up is dropped."),
  WS_MAX_REPLAY_EVENTS: integer(1)
    .prefault("100000")
    .describe("How many of a recipient's newest events are searched for a client's `after`."),
};
