import pLimit from "p-limit";
import type { TipEvent } from "../../chain/contracts/tip-splitter.ts";
import { ledgerHead } from "../../chain/ledger-head.ts";
import { storedAmong } from "../../tips/books/record.ts";
import type { FollowedEvent } from "../../tips/indexing/rider.ts";
import type { ChainContext } from "../context.ts";
import { readAllowance } from "../schedules/allowance.ts";
import type { Schedule } from "../schedules/schedule.ts";
import { loadSchedules, schedulesBehind } from "../schedules/store.ts";
import { readCreation, type Creation } from "./creations.ts";

/** What a page's events leave unsaid about schedules. */
export interface Findings {
  creations: Map<bigint, Creation>;
  /** The schedule that each collection paid, by the tip's event id. */
  collections: Map<string, bigint>;
  /** When each of their payers' allowances expires. */
  allowances: Map<string, Date | null>;
  /** Measured only for a page with a creation or a collection. */
  secondsPerLedger: number;
}

type Suspect = Pick<
  Schedule,
  "id" | "eventId" | "supporter" | "jarId" | "periodLedgers" | "nextDueLedger" | "cancelled"
>;

const READS_AT_ONCE = 8;

/** Keeps its answers until it has them all, so that each retry of a long page gets further. */
export class ScheduleFinder {
  readonly #context: ChainContext;
  readonly #limit = pLimit(READS_AT_ONCE);
  readonly #answers = new Map<string, unknown>();

  constructor(context: ChainContext) {
    this.#context = context;
  }

  async find(events: FollowedEvent[], signal: AbortSignal): Promise<Findings> {
    try {
      const findings = await this.#find(events, signal);
      this.#answers.clear();
      return findings;
    } finally {
      this.#limit.clearQueue();
    }
  }

  async #find(events: FollowedEvent[], signal: AbortSignal): Promise<Findings> {
    const { db, rpc } = this.#context;
    const created = await this.#newSchedules(events, signal);
    const tips = events.filter((event) => event.kind === "tip");
    const suspects = [...(await schedulesBehind(db, tips)), ...created];
    const collections = await this.#collections(tips, suspects, signal);
    const creations = new Map(created.map((schedule) => [schedule.id, schedule]));

    const payers = new Set([
      ...created.map(({ supporter }) => supporter),
      ...tips.filter(({ id }) => collections.has(id)).map(({ from }) => from),
    ]);
    const allowances: Findings["allowances"] = new Map();
    if (payers.size === 0) return { creations, collections, allowances, secondsPerLedger: 0 };
    const head = await ledgerHead(rpc, signal);
    await Promise.all(
      [...payers].map(async (payer) => {
        const read = () => readAllowance(this.#context, payer, head, signal);
        allowances.set(payer, (await this.#ask(`allowance ${payer}`, read)).expiresAt);
      }),
    );
    return { creations, collections, allowances, secondsPerLedger: head.secondsPerLedger };
  }

  async #newSchedules(
    events: FollowedEvent[],
    signal: AbortSignal,
  ): Promise<(Suspect & Creation)[]> {
    const created = events.filter((event) => event.kind === "schedule-created");
    const ids = created.map(({ scheduleId }) => scheduleId);
    const known = await loadSchedules(this.#context.db, ids);
    const reads = created
      .filter(({ scheduleId }) => !known.has(scheduleId))
      .map(async (event) => {
        const { scheduleId: id, id: eventId, supporter } = event;
        const terms = await this.#ask(eventId, () => readCreation(this.#context, event, signal));
        return terms ? [{ ...terms, id, eventId, supporter, cancelled: false }] : [];
      });
    return (await Promise.all(reads)).flat();
  }

  /** A collection's event is an ordinary tip, so each tip that could be one is looked into. */
  async #collections(
    tips: TipEvent[],
    suspects: Suspect[],
    signal: AbortSignal,
  ): Promise<Findings["collections"]> {
    const found: Findings["collections"] = new Map();
    if (suspects.length === 0) return found;
    const { db, recurring } = this.#context;
    const byPair = new Map<string, Suspect[]>();
    for (const suspect of suspects) {
      const pair = suspect.supporter + suspect.jarId;
      const group = byPair.get(pair) ?? [];
      // A copy, since its due ledger moves on with each collection that is found.
      group.push({ ...suspect });
      byPair.set(pair, group);
    }
    const suspectsOf = (tip: TipEvent): Suspect[] =>
      byPair.get(tip.from + tip.jarId)?.filter((suspect) => couldPay(suspect, tip)) ?? [];

    const doubtful = tips.filter((tip) => suspectsOf(tip).length > 0).map((event) => ({ event }));
    const stored = await storedAmong(db, doubtful);
    const traces = doubtful
      .filter(({ event }) => !stored.has(event.id))
      .map(async ({ event: tip }) => {
        const origin = await this.#ask(tip.id, () => recurring.originOf(tip.txHash, signal));
        return { tip, origin };
      });
    for (const { tip, origin } of await Promise.all(traces)) {
      if (origin.kind === "plain-tip") continue;
      const schedule =
        origin.kind === "collection"
          ? suspectsOf(tip).find(({ id }) => id === origin.scheduleId)
          : await this.#movedOn(suspectsOf(tip), tip, signal);
      if (!schedule) continue;
      schedule.nextDueLedger += schedule.periodLedgers;
      found.set(tip.id, schedule.id);
    }
    return found;
  }

  /** For a call that cannot be seen: the schedule whose due ledger has moved further than we know. */
  async #movedOn(
    suspects: Suspect[],
    { amount, message }: TipEvent,
    signal: AbortSignal,
  ): Promise<Suspect | undefined> {
    for (const suspect of suspects) {
      const today = await this.#context.recurring.getSchedule(suspect.id, signal);
      const sameTerms = today?.amount === amount && today.message === message;
      if (sameTerms && today.nextDueLedger > suspect.nextDueLedger) return suspect;
    }
    return undefined;
  }

  async #ask<Answer>(question: string, read: () => Promise<Answer>): Promise<Answer> {
    if (!this.#answers.has(question)) this.#answers.set(question, await this.#limit(read));
    return this.#answers.get(question) as Answer;
  }
}

/** The schedule was due, or the tip is read late, after events that followed it. */
function couldPay({ cancelled, nextDueLedger, eventId }: Suspect, tip: TipEvent): boolean {
  return tip.id < eventId || (!cancelled && tip.ledger >= nextDueLedger);
}
