import type { Audience, StoredEvent, View } from "./audience.ts";
import { eventFrame, type Names } from "./frames.ts";

/** One recipient's events, in one view. Everyone who follows a topic gets the same bytes. */
export interface Topic {
  key: string;
  product: string;
  recipient: string;
  view: View;
  isPublic: boolean;
}

export interface NamedTopic extends Topic {
  /** The address or slug that the client asked for. */
  name: string;
}

export interface TopicFrame {
  topicKey: string;
  isPublic: boolean;
  seq: number;
  /** The same for each copy of an event. */
  eventKey: string;
  frame: Buffer;
}

export async function findTopics(audiences: Audience[], names: Names): Promise<NamedTopic[]> {
  const lookups = audiences.flatMap(({ product, byAddress, bySlug }) => [
    lookUp({ product, view: byAddress, isPublic: false }, names.address),
    ...(bySlug ? [lookUp({ product, view: bySlug, isPublic: true }, names.slug)] : []),
  ]);
  return (await Promise.all(lookups)).flat();
}

async function lookUp(
  source: Omit<Topic, "key" | "recipient">,
  names: string[],
): Promise<NamedTopic[]> {
  if (names.length === 0) return [];
  return [...(await source.view.recipients(names))].map(([name, recipient]) => {
    const key = `${source.isPublic ? "public" : "own"} ${source.product} ${recipient}`;
    return { ...source, key, name, recipient };
  });
}

/** The frames that `events` make in `topics`, with one call for each view. */
export async function framesOf(topics: Topic[], events: StoredEvent[]): Promise<TopicFrame[]> {
  const views = new Map<View, { product: string; byRecipient: Map<string, Topic> }>();
  for (const topic of topics) {
    const { product, view, recipient } = topic;
    const entry = views.get(view) ?? { product, byRecipient: new Map<string, Topic>() };
    views.set(view, entry);
    entry.byRecipient.set(recipient, topic);
  }

  const shown: TopicFrame[] = [];
  for (const [view, { product, byRecipient }] of views) {
    const wanted = events.filter(
      (event) => event.product === product && byRecipient.has(event.recipient),
    );
    const payloads = wanted.length > 0 ? await view.show(wanted) : [];
    for (const [index, event] of wanted.entries()) {
      const [topic, payload] = [byRecipient.get(event.recipient), payloads[index]];
      if (!topic || !payload) continue;
      shown.push({
        topicKey: topic.key,
        isPublic: topic.isPublic,
        seq: event.seq,
        eventKey: `${product} ${event.id}`,
        frame: eventFrame(event, payload),
      });
    }
  }
  return shown;
}

/** Commit order. A creator who also follows their public feed gets the fuller form, by its place. */
export function sendingOrder(a: TopicFrame, b: TopicFrame): number {
  return a.seq - b.seq || Number(a.isPublic) - Number(b.isPublic);
}
