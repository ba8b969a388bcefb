import { DAY, later, type Clock } from "../../../platform/clock.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import type { Audience } from "./audience.ts";
import { Refusal, type Names } from "./frames.ts";
import { findEvent, newestSeq } from "./history.ts";
import type { Pass } from "./pass.ts";
import type { Reading, Subscriptions } from "./subscriptions.ts";
import { findTopics, type NamedTopic, type Topic } from "./topics.ts";

export interface RequestContext extends Reading {
  audiences: Audience[];
  settings: Settings;
  clock: Clock;
}

interface Requester {
  pass: Pass;
  subscriptions: Subscriptions;
}

/** Follows all of the names or none. Answers how many events it replayed, if it was asked to. */
export async function subscribe(
  context: RequestContext,
  { pass, subscriptions }: Requester,
  { after, ...names }: Names & { after?: string | null },
): Promise<number | undefined> {
  const { db, audiences, settings, inTurn } = context;
  const asked = [...names.address, ...names.slug];
  if (asked.length === 0) return undefined;
  if (!names.address.every((address) => pass.mayFollow(address))) {
    throw new Refusal("FORBIDDEN", "To follow an address, connect with the token of its session.");
  }
  assertRoom(asked, settings);

  const { topics, since, newest } = await inTurn(async () => {
    const newest = await newestSeq(db);
    const found = await findTopics(audiences, names);
    const unknown = asked.find((name) => !found.some((topic) => topic.name === name));
    if (unknown !== undefined) throw new Refusal("NOT_FOUND", `Nobody here is "${unknown}".`);

    const topics = found.filter((topic) => !subscriptions.has(topic));
    const all = [...subscriptions.topics, ...topics];
    assertRoom(namesOf(all), settings);
    if (!after) return { topics, since: newest, newest };
    if (topics.length < found.length) {
      throw new Refusal("ALREADY_SUBSCRIBED", "Unsubscribe before you resume with `after`.");
    }
    return { topics, since: await seqOf(context, all, after), newest };
  });

  if (topics.length === 0) return undefined;
  const replayed = await subscriptions.add(topics, since, newest);
  return after ? replayed : undefined;
}

export async function unsubscribe(
  { audiences, settings, inTurn }: RequestContext,
  { subscriptions }: Requester,
  names: Names,
): Promise<void> {
  const asked = [...names.address, ...names.slug];
  assertRoom(asked, settings);
  // The lookup covers another spelling of a slug, and the name covers one that has been given up.
  const found = await inTurn(() => findTopics(audiences, names));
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
  throw new Refusal("TOO_MANY_SUBSCRIPTIONS", `A client may follow ${most} addresses and slugs.`);
}

async function seqOf(
  { db, clock, settings }: RequestContext,
  topics: Topic[],
  id: string,
): Promise<number> {
  const event = await findEvent(db, topics, { id, depth: settings.WS_MAX_REPLAY_EVENTS });
  // A delivery can keep an event past its retention, while those that followed it are pruned.
  const days = settings.NOTIFICATION_RETENTION_DAYS;
  if (event && (days === 0 || later(event.createdAt, days * DAY) >= clock())) return event.seq;
  throw new Refusal(
    "UNKNOWN_EVENT",
    `Cannot resume after "${id}": it is unknown or too old. Subscribe without \`after\`.`,
  );
}
