import type { Consumer } from "../chain/consumer.ts";
import { decodeRecurringEvent, type RecurringEvent } from "../chain/contracts/recurring.ts";
import {
  decodeTipSplitterEvent,
  type JarEvent,
  type TipEvent,
  type TipSplitterEvent,
} from "../chain/contracts/tip-splitter.ts";
import type { Db } from "../platform/database/database.ts";
import { assetOf } from "./assets.ts";
import { ChainReads } from "./chain-reads.ts";
import { assumedUnder, type Jar } from "./jars/jar.ts";
import { afterGap, lastGap, loadJars, saveJars } from "./jars/mirror.ts";
import { JarTimeline } from "./jars/timeline.ts";
import { inChainOrder, Matcher, saveMatches, type Matches } from "./matcher.ts";
import { toEntry, type JarChange, type Payment, type PaymentsEntry } from "./payment.ts";
import { asPaid, divideBySplits, type Division } from "./shares.ts";
import { jarKey, PAYMENTS, scheduleKey, TIP_SPLITTER, type TipSplitter } from "./tip-splitter.ts";

type ContractEvent = TipSplitterEvent | RecurringEvent;

interface PaymentsPage {
  jars: Jar[];
  matches: Matches;
  entries: PaymentsEntry[];
}

/** Turns the tip-splitter's events into the log of payments that the products consume. */
export function paymentsConsumer(
  db: Db,
  contract: TipSplitter,
): Consumer<ContractEvent, PaymentsPage> {
  const chain = new ChainReads(contract.reader, contract.token);
  const matcher = new Matcher(db, contract, chain);
  return {
    name: PAYMENTS,
    source: TIP_SPLITTER,
    decode: (event) => decodeTipSplitterEvent(event) ?? decodeRecurringEvent(event),

    keysOf(event) {
      if ("scheduleId" in event) return [scheduleKey(event.scheduleId)];
      return event.kind === "jar-renamed"
        ? [event.jarId, event.newJarId].map(jarKey)
        : [jarKey(event.jarId)];
    },

    async prepare(events, signal) {
      const ofJars = events.filter((event) => "jarId" in event);
      const tips = ofJars.filter((event) => event.kind === "tip");
      if (tips.some((tip) => tip.token === undefined)) await chain.checkToken(signal);
      const timeline = await timelineOf(db, chain, ofJars, signal);
      const payments = tips.map((tip) => paymentOf(tip, timeline, contract.token));
      const jars = timeline.changedJars();
      const ofSchedules = events.filter((event) => "scheduleId" in event);
      const matches = await matcher.match(payments, ofSchedules, jars, signal);
      chain.forget();

      const jarChanges = ofJars
        .filter((event) => event.kind !== "tip")
        .map((event, index): JarChange =>
          index > 0 ? event : { ...event, amendments: timeline.amendments() },
        );
      const told = [...payments, ...jarChanges, ...matches.events].sort(inChainOrder);
      return { jars, matches, entries: told.map(toEntry) };
    },

    async store(tx, { jars, matches, entries }) {
      await saveJars(tx, jars);
      await saveMatches(tx, matches);
      return entries;
    },
  };
}

async function timelineOf(
  db: Db,
  chain: ChainReads,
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
  const gap = await lastGap(db, events[0]?.ledger);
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

function paymentOf(tip: TipEvent, timeline: JarTimeline, usdcToken: string): Payment {
  const { id, ledger, closedAt, txHash, from, amount, fee, message, jarId } = tip;
  const to = timeline.ownerAt(tip);
  // prettier-ignore
  return {
    kind: "payment", id, ledger, closedAt, txHash, from, to, amount, fee, message, jarId,
    asset: assetOf(tip.token, usdcToken),
    currentJarId: timeline.currentId(tip, to),
    division: divide(tip, timeline),
  };
}

function divide(tip: TipEvent, timeline: JarTimeline): Division | undefined {
  if (tip.breakdown) return asPaid("breakdown", tip, tip.breakdown);
  const splits = timeline.splitsAt(tip);
  return splits ? divideBySplits(tip, splits) : undefined;
}
