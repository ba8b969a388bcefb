const SESSION_EXPIRED = 4401;
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 15_000;
const HEARTBEAT_MS = 30_000;

/** A creator's public tips, or all events of the signed-in wallet. */
export type LiveTopic = { slug?: string; address?: string };

export interface LiveEvent {
  eventId: string;
  type: string;
}

export interface LiveTip extends LiveEvent {
  id: string;
  from: string;
  amountRaw: string;
  message: string;
  timestamp: string;
  txHash: string;
}

export function isTip(event: LiveEvent): event is LiveTip {
  return event.type === "tip.received";
}

/** The creator has hidden a tip's message, or shown it again. */
export interface LiveModeration extends LiveEvent {
  tipId: string;
  txHash: string;
  messageHidden: boolean;
  message: string;
}

export function isModeration(event: LiveEvent): event is LiveModeration {
  return event.type === "tip.moderated";
}

export interface LiveHandlers {
  /** Each event once and in order, across reconnections. */
  onEvent: (event: LiveEvent) => void;
  /** The socket opened with no event to resume from, so some may have been missed: reload. */
  onGap: () => void;
  onLive: (isLive: boolean) => void;
  onExpired: () => void;
}

type Frame =
  | { type: "event"; payload: LiveEvent }
  | { type: "error"; payload: { code: string } }
  | { type: "heartbeat" | "replay_complete" };

/** Keeps a socket open until the function that it returns is called. */
export function follow(url: URL, topic: LiveTopic, handlers: LiveHandlers): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  let socket: WebSocket;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let after: string | undefined;
  let wait = FIRST_WAIT_MS;

  function subscribe() {
    socket.send(JSON.stringify({ type: "subscribe", ...topic, after }));
    handlers.onLive(true);
    if (after === undefined) handlers.onGap();
  }

  function receive({ data }: MessageEvent<string>) {
    const frame = JSON.parse(data) as Frame;
    if (frame.type === "heartbeat") wait = FIRST_WAIT_MS;
    else if (frame.type === "event") {
      after = frame.payload.eventId;
      handlers.onEvent(frame.payload);
    } else if (frame.type === "error" && frame.payload.code === "UNKNOWN_EVENT") {
      after = undefined;
      subscribe();
    } else if (frame.type === "error") handlers.onLive(false);
  }

  function reconnect({ code }: CloseEvent) {
    handlers.onLive(false);
    if (code === SESSION_EXPIRED) {
      handlers.onExpired();
      return;
    }
    // At random, so that a restarted server does not meet all its clients at once.
    timer = setTimeout(connect, wait * (0.5 + Math.random()));
    wait = Math.min(wait * 2, LONGEST_WAIT_MS);
  }

  function connect() {
    socket = new WebSocket(url);
    socket.addEventListener("open", subscribe, { signal });
    socket.addEventListener("message", receive, { signal });
    socket.addEventListener("close", reconnect, { signal });
  }

  connect();
  // A browser learns that a connection has died in silence only by writing to it.
  const heartbeat = setInterval(() => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type: "heartbeat" }));
  }, HEARTBEAT_MS);
  return () => {
    stopping.abort();
    clearInterval(heartbeat);
    clearTimeout(timer);
    socket.close();
  };
}
