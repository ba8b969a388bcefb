import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import { DAY, later, type Clock } from "../../../platform/clock.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import type { Log } from "../../../platform/log.ts";
import type { Audience } from "./audience.ts";
import { Connection } from "./connection.ts";
import {
  errorFrame,
  greetingFrame,
  parseFrame,
  FrameError,
  replayCompleteFrame,
  type ClientFrame,
  type Names,
} from "./frames.ts";
import { findEvent, newestSeq } from "./history.ts";
import type { Permissions } from "./permissions.ts";
import { Subscriptions, type SubscriptionContext } from "./subscriptions.ts";
import { findTopics, type NamedTopic, type Topic } from "./topics.ts";

export interface ClientContext extends SubscriptionContext {
  audiences: Audience[];
  settings: Settings;
  clock: Clock;
  log: Log;
}

/** One client. Its frames are handled one at a time, in the order they came. */
export class Client {
  readonly connection: Connection;
  readonly permissions: Permissions;
  readonly subscriptions: Subscriptions;
  /** Resolves when the socket has closed and no query runs for it any more. */
  readonly ended: Promise<void>;
  readonly #context: ClientContext;
  #handled = Promise.resolve();
  #waiting = 0;

  constructor(context: ClientContext, socket: WebSocket, permissions: Permissions) {
    const { settings, clock } = context;
    this.#context = context;
    this.permissions = permissions;
    this.connection = new Connection(socket, { settings, clock, expiresAt: permissions.expiresAt });
    this.subscriptions = new Subscriptions(context, this.connection);
    this.ended = new Promise((resolve) => socket.once("close", resolve))
      .then(() => this.#handled)
      .then(() => this.subscriptions.remove(this.subscriptions.topics));
    const unwatch = permissions.watch?.(() => this.connection.close("expired"));
    if (unwatch) socket.once("close", unwatch);
    socket.on("message", (data: Buffer) => this.#receive(data));
    this.connection.send(greetingFrame(randomUUID(), clock()));
  }

  #receive(data: Buffer): void {
    if (!this.connection.isOpen) return;
    const frame = parseFrame(data.toString());
    if (!(frame instanceof FrameError) && frame.type === "heartbeat") return;
    // Frames pile up behind a replay that the client does not read, however slowly they come.
    if (++this.#waiting > this.#context.settings.WS_MAX_FRAMES_PER_MINUTE)
      this.connection.close("flood");
    this.#handled = this.#handled
      .then(() => this.#handle(frame))
      .catch((error: unknown) => this.#fail(error))
      .finally(() => (this.#waiting -= 1));
  }

  async #handle(frame: ClientFrame | FrameError): Promise<void> {
    if (!this.connection.isOpen) return;
    if (frame instanceof FrameError) throw frame;
    if (frame.type === "unsubscribe") await unsubscribe(this.#context, this, frame);
    if (frame.type === "subscribe") {
      const count = await subscribe(this.#context, this, frame);
      if (count !== undefined)
        this.connection.send(replayCompleteFrame(count, this.#context.clock()));
    }
  }

  #fail(error: unknown): void {
    if (error instanceof FrameError) {
      this.connection.send(errorFrame(error));
    } else {
      this.#context.log.error({ err: error, route: "/ws" }, "failed");
      this.connection.close("failure");
    }
  }
}

/** Follows all of the names or none. Returns how many events it replayed, if it was asked to. */
async function subscribe(
  context: ClientContext,
  { permissions, subscriptions }: Client,
  { after, ...names }: Names & { after?: string | null },
): Promise<number | undefined> {
  const { db, audiences, settings, limitQueries } = context;
  const asked = [...names.address, ...names.slug];
  if (asked.length === 0) return undefined;
  if (!names.address.every((address) => permissions.mayFollow(address))) {
    throw new FrameError(
      "FORBIDDEN",
      "To follow an address, connect with the token of its session.",
    );
  }
  assertRoom(asked, settings);

  const { topics, since, newest } = await limitQueries(async () => {
    const newest = await newestSeq(db);
    const found = await findTopics(audiences, names);
    const unknown = asked.find((name) => !found.some((topic) => topic.name === name));
    if (unknown !== undefined) throw new FrameError("NOT_FOUND", `Nobody here is "${unknown}".`);

    const topics = found.filter((topic) => !subscriptions.has(topic));
    const all = [...subscriptions.topics, ...topics];
    assertRoom(namesOf(all), settings);
    if (!after) return { topics, since: newest, newest };
    if (topics.length < found.length) {
      throw new FrameError("ALREADY_SUBSCRIBED", "Unsubscribe before you resume with `after`.");
    }
    return { topics, since: await seqOf(context, all, after), newest };
  });

  if (topics.length === 0) return undefined;
  const replayed = await subscriptions.add(topics, since, newest);
  return after ? replayed : undefined;
}

async function unsubscribe(
  { audiences, settings, limitQueries }: ClientContext,
  { subscriptions }: Client,
  names: Names,
): Promise<void> {
  const asked = [...names.address, ...names.slug];
  assertRoom(asked, settings);
  // The lookup covers another spelling of a slug, and the name covers one that has been given up.
  const found = await limitQueries(() => findTopics(audiences, names));
  subscriptions.remove([
    ...found,
    ...subscriptions.topics.filter(({ name }) => asked.includes(name)),
  ]);
}

function namesOf(topics: NamedTopic[]): string[] {
  return topics.map(({ name }) => name);
}

function assertRoom(names: string[], { WS_MAX_SUBSCRIPTIONS: most }: Settings): void {
  if (new Set(names).size <= most) return;
  throw new FrameError(
    "TOO_MANY_SUBSCRIPTIONS",
    `A client may follow ${most} addresses and slugs.`,
  );
}

async function seqOf(
  { db, clock, settings }: ClientContext,
  topics: Topic[],
  id: string,
): Promise<number> {
  const event = await findEvent(db, topics, { id, depth: settings.WS_MAX_REPLAY_EVENTS });
  // A delivery can keep an event past its retention, while those that followed it are pruned.
  const days = settings.NOTIFICATION_RETENTION_DAYS;
  if (event && (days === 0 || later(event.createdAt, days * DAY) >= clock())) return event.seq;
  throw new FrameError(
    "UNKNOWN_EVENT",
    `Cannot resume after "${id}": it is unknown or too old. Subscribe without \`after\`.`,
  );
}
