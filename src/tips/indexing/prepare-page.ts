import type { JarEvent, TipEvent, TipSplitterEvent } from "../../chain/contracts/tip-splitter.ts";
import type { Gap } from "../../chain/event-source.ts";
import type { Db } from "../../platform/database/database.ts";
import { tipsDividedBySplits, type Redivision } from "../books/amend.ts";
import { storedAmong, type NewTip } from "../books/record.ts";
import { assetOf } from "../../payments/assets.ts";
import { asPaid, divideBySplits, type Division } from "../../payments/shares.ts";
import { assumedUnder, type Jar } from "../../payments/jars/jar.ts";
import { afterGap, lastGap, loadJars } from "../../payments/jars/mirror.ts";
import { JarTimeline, type OwnerCorrection, type Rename } from "../../payments/jars/timeline.ts";
import type { ChainReads } from "../../payments/chain-reads.ts";
import type { Settle } from "./rider.ts";

/** `division` is missing for a jar that the chain does not know: it depends on the claimant. */
type PlacedTip = Omit<NewTip, "creator" | "division"> & { division: Division | undefined };

/** All that the chain has to say. Who has claimed what is left for the page's transaction. */
export interface Page {
  tips: PlacedTip[];
  jars: Jar[];
  renames: Rename[];
  ownerCorrections: OwnerCorrection[];
  redivisions: Redivision[];
  settle?: Settle;
}

interface Sources {
  db: Db;
  chain: ChainReads;
  token: string;
  /** One that lies just before the page, and so is not stored yet. */
  newGap?: Gap;
}

export async function preparePage(
  sources: Sources,
  events: TipSplitterEvent[],
  signal: AbortSignal,
): Promise<Page> {
  const { db, chain, token } = sources;
  const tipEvents = events.filter((event) => event.kind === "tip");
  if (tipEvents.some((tip) => tip.token === undefined)) await chain.checkToken(signal);

  const timeline = await timelineOf(sources, events, signal);
  const tips = placeTips(tipEvents, timeline, token);

  const undivided = tips.filter((tip) => !tip.division && tip.jarOwner !== null);
  const stored = await storedAmong(db, undivided);
  const fresh = undivided.map(({ event }) => event).filter(({ id }) => !stored.has(id));
  const misdivided = await tipsDividedBySplits(db, timeline.amendments().misdivided);
  const divisions = await chain.divisions([...misdivided, ...fresh], signal);
  for (const tip of undivided) tip.division = divisions.get(tip.event.id);

  return {
    tips,
    jars: timeline.changedJars(),
    renames: timeline.amendments().renames,
    ownerCorrections: timeline.amendments().owners,
    redivisions: misdivided.flatMap(({ id: eventId }) => {
      const division = divisions.get(eventId);
      return division ? { eventId, division } : [];
    }),
  };
}

async function timelineOf(
  { db, chain, newGap }: Sources,
  events: TipSplitterEvent[],
  signal: AbortSignal,
): Promise<JarTimeline> {
  const jarEvents = events.filter((event) => event.kind !== "tip");
  const ids = new Set([...events.map(({ jarId }) => jarId), ...jarEvents.flatMap(leftUnsaidBy)]);
  const jars = await loadJars(db, [...ids]);
  const earlierIds = jarEvents.flatMap(({ jarId }) => {
    const jar = jars.get(jarId);
    return jar ? assumedUnder(jar).map((span) => span.jarId) : [];
  });
  for (const [id, jar] of await loadJars(db, earlierIds)) jars.set(id, jar);
  const gap = newGap ?? (await lastGap(db, events[0]?.ledger));
  for (const [id, jar] of jars) jars.set(id, afterGap(jar, gap));

  const toRead = new Set<string>();
  for (const event of events) {
    const jar = jars.get(event.jarId);
    if (jar && event.id <= jar.eventId) continue;
    if (!jar?.owner || !jar.splits) toRead.add(event.jarId);
    if (event.kind !== "tip") for (const id of leftUnsaidBy(event)) toRead.add(id);
  }
  const today = await chain.jars([...toRead], events.at(-1)?.ledger ?? 0, signal);
  return new JarTimeline(jars, today, jarEvents);
}

/** The jars whose state the event changes without saying to what. */
function leftUnsaidBy(event: JarEvent): string[] {
  if (event.kind === "jar-renamed") return [event.newJarId];
  const silent = event.kind === "jar-created" || (event.kind === "splits-changed" && !event.splits);
  return silent ? [event.jarId] : [];
}

function placeTips(events: TipEvent[], timeline: JarTimeline, token: string): PlacedTip[] {
  // A ledger's tips share their time, and formatting it for each of them shows in a profile.
  let last = { time: Number.NaN, text: "" };
  return events.map((event) => {
    const time = event.closedAt.getTime();
    if (time !== last.time) last = { time, text: event.closedAt.toISOString() };
    const jarOwner = timeline.ownerAt(event);
    return {
      event,
      ledgerAt: last.text,
      jarOwner,
      currentJarId: timeline.currentId(event, jarOwner),
      asset: assetOf(event.token, token),
      division: divide(event, timeline),
    };
  });
}

function divide(tip: TipEvent, timeline: JarTimeline): Division | undefined {
  if (tip.breakdown) return asPaid("breakdown", tip, tip.breakdown);
  const splits = timeline.splitsAt(tip);
  return splits ? divideBySplits(tip, splits) : undefined;
}
