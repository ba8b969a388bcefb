import type { ChannelName, FailureReason, WebhookFormat } from "./schema.ts";

/** What an event says, wherever it goes. */
export interface Content {
  eventId: string;
  eventType: string;
  payload: string;
}

/** Several events as one webhook, with one signature. `id` must stay the same on each retry. */
export function batchOf(id: string, events: Pick<Content, "payload">[]): Content {
  const payload = `{"events":[${events.map((event) => event.payload).join(",")}]}`;
  return { eventId: id, eventType: "batch", payload };
}

/** An event on its way to one destination, decrypted. */
export interface Message extends Content {
  product: string;
  recipient: string;
  address: string;
  secret: string | undefined;
  /** Given while the secret that was replaced still signs too. */
  previousSecret?: string;
  format: WebhookFormat | null;
  /** The endpoint's own, named in lower case. */
  headers?: Record<string, string>;
}

export type Verdict =
  | { kind: "delivered" }
  /** Worth another attempt, and not sooner than `afterMs`. */
  | { kind: "retry"; afterMs?: number }
  /** The same, and nothing else should go to this destination for `afterMs` either. */
  | { kind: "slow-down"; afterMs: number }
  /** The destination says that it no longer exists. */
  | { kind: "gone" }
  /** The provider takes nothing from anyone for `afterMs`. It costs the message no attempt. */
  | { kind: "throttled"; afterMs: number }
  /** The same, until the operator fixes what the response says. */
  | { kind: "blocked"; afterMs: number }
  /** Also the operator's to fix, but other messages can go meanwhile. */
  | { kind: "set-aside"; afterMs: number }
  | { kind: "failed"; reason: FailureReason };

export interface Outcome {
  verdict: Verdict;
  statusCode: number | null;
  /** The response, or why there was none. The destination's owner can read it. */
  response: string;
}

/** A way to reach people. Each has its own dispatcher, so a slow one holds up no other. */
export interface Channel {
  name: ChannelName;
  /** Sends in flight per process. */
  slots: number;
  /** Sends in flight per destination, over all processes. Undefined follows what each can take. */
  slotsPerEndpoint: number | undefined;
  /** No send takes longer than this. */
  timeoutMs: number;
  send(message: Message, now: Date): Promise<Outcome>;
  close(): Promise<void>;
}
