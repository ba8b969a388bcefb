import type { ChainJar, Split } from "../../chain/contracts/tip-splitter.ts";

/** Stands for an owner whom the chain no longer names. It equals no wallet. */
export const UNNAMED_OWNER = "unnamed";

/** An owner can pass a jar back and forth for a small fee, and each page reads the whole list. */
const MOST_PAST_OWNERS = 50;

/** The tips to one jar from one event id up to, but not including, another. */
export interface Span {
  jarId: string;
  from: string;
  until: string;
}

interface PastOwner {
  until: string;
  owner: string | null;
  renamedTo?: string;
  endedByGap?: true;
  /** The jar that came to this id at `until` had these ids before, under an assumed owner. */
  assumedUnder?: Span[];
}

/**
 * What we know of one jar id. `get_jar` answers for today, so while the indexer is behind, what it
 * said is an assumption: an event at or before the ledger of the read shows that it came too late.
 */
export interface Jar {
  id: string;
  /** The newest event that changed it; "" before the first. */
  eventId: string;
  /** Null while the chain has no such jar. */
  owner: string | null;
  /** The ledger at which `get_jar` named the owner; null if an event did. */
  ownerReadAt: number | null;
  /** The first tip that rests on an assumed owner. */
  ownerAssumedFrom: string | null;
  /** Oldest first. They place a tip that is indexed after newer events were. */
  pastOwners: PastOwner[];
  /** Null while nothing has said what they are. */
  splits: Split[] | null;
  /** The event from which `splits` apply. */
  splitsSince: string;
  splitsReadAt: number | null;
  splitsAssumedFrom: string | null;
}

export function unknownJar(id: string): Jar {
  return {
    id,
    eventId: "",
    owner: null,
    ownerReadAt: null,
    ownerAssumedFrom: null,
    pastOwners: [],
    splits: null,
    splitsSince: "",
    splitsReadAt: null,
    splitsAssumedFrom: null,
  };
}

/** Fills in what no event has said. */
export function withReading(jar: Jar, { owner, splits, ledger }: ChainJar): Jar {
  return {
    ...jar,
    ...(jar.owner === null && { owner, ownerReadAt: ledger }),
    ...(jar.splits === null && { splits, splitsReadAt: ledger }),
  };
}

/** Who owned the jar at that event, as far as the chain has been followed. */
export function ownerAt({ owner, pastOwners }: Jar, eventId: string): string | null {
  const past = pastOwners.find(({ until }) => eventId < until);
  return past ? past.owner : owner;
}

export function ownerIsAssumedAt({ owner, ownerReadAt }: Jar, ledger: number): boolean {
  return owner === null || ledger <= (ownerReadAt ?? 0);
}

/** Who had the jar until an event in `ledger` took it from them, if the event does not say. */
export function ownerBefore(jar: Jar, ledger: number): string | null {
  if (!ownerIsAssumedAt(jar, ledger)) return jar.owner;
  const last = jar.pastOwners.at(-1);
  return last?.endedByGap ? last.owner : UNNAMED_OWNER;
}

/** The times under earlier ids that rest on the same assumption as the jar's present owner. */
export function assumedUnder({ pastOwners }: Jar): Span[] {
  return pastOwners.at(-1)?.assumedUnder ?? [];
}

export function splitsAreAssumedAt({ splitsReadAt }: Jar, ledger: number): boolean {
  return ledger <= (splitsReadAt ?? 0);
}

/** Keeps the latest past owners. A tip from before their time that is read late goes to nobody. */
export function withBoundedPast(jar: Jar): Jar {
  const isCut = jar.pastOwners.length > MOST_PAST_OWNERS;
  const pastOwners = jar.pastOwners.slice(-MOST_PAST_OWNERS).map((past, index, kept) => {
    if (isCut && index === 0) return { until: past.until, owner: UNNAMED_OWNER };
    // Only the last one's is ever read.
    const spans = index === kept.length - 1 ? past.assumedUnder : undefined;
    return { ...past, assumedUnder: spans?.slice(-MOST_PAST_OWNERS) };
  });
  return { ...jar, pastOwners };
}
