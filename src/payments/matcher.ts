import { sql } from "kysely";
import pLimit from "p-limit";
import { CannotHandle, readFor } from "../chain/consumer.ts";
import { asJarId } from "../chain/contracts/jar-id.ts";
import type { RecurringEvent, ScheduleTerms, TipOrigin } from "../chain/contracts/recurring.ts";
import { asAmount, asCount, asText } from "../chain/sc-fields.ts";
import { decodeScVal } from "../chain/sc-val.ts";
import { callIn, transactionRecord } from "../chain/transactions/records.ts";
import type { Db } from "../platform/database/database.ts";
import { lookupSet, rowSet, type Columns } from "../platform/database/row-set.ts";
import { USDC } from "./assets.ts";
import { READS_AT_ONCE, type ChainReads } from "./chain-reads.ts";
import { ownerAt, type Jar } from "./jars/jar.ts";
import { loadJars } from "./jars/mirror.ts";
import type { NewSchedule, Payment, ScheduleChange } from "./payment.ts";
import {
  loadRecurringTips,
  newRecurringTip,
  saveRecurringTips,
  type RecurringTip,
} from "./recurring-tips.ts";
import { meets, referenceIn, referencesIn } from "./references.ts";
import { jarKey, scheduleKey, type TipSplitter } from "./tip-splitter.ts";

type Creation = Extract<RecurringEvent, { kind: "schedule-created" }>;

export interface Matches {
  /** The page's events about schedules, without the creations that were known. */
  events: (NewSchedule | ScheduleChange)[];
  changed: RecurringTip[];
  /** The payments that might have been for something. Each is looked into once, ever. */
  examined: Payment[];
}

const examinedColumns: Columns<Payment> = {
  event_id: ["text", ({ id }) => id],
  tx_hash: ["text", ({ txHash }) => txHash],
};

/**
 * Marks the payments of a page that meet a reference or were collected from a schedule. It keeps
 * the chain's answers until it has them all, so that each retry of a long page gets further.
 */
export class Matcher {
  readonly #db: Db;
  readonly #contract: TipSplitter;
  readonly #chain: ChainReads;
  readonly #limit = pLimit(READS_AT_ONCE);
  readonly #answers = new Map<string, unknown>();

  constructor(db: Db, contract: TipSplitter, chain: ChainReads) {
    this.#db = db;
    this.#contract = contract;
    this.#chain = chain;
  }

  /** `jars` are those that the page has changed, and which are not stored yet. */
  async match(
    payments: Payment[],
    scheduleEvents: RecurringEvent[],
    jars: Jar[],
    signal: AbortSignal,
  ): Promise<Matches> {
    const ids = scheduleEvents.map(({ scheduleId }) => scheduleId);
    const schedules = await loadRecurringTips(this.#db, ids, payments);
    const unknown = scheduleEvents
      .filter((event) => event.kind === "schedule-created")
      .filter(({ scheduleId }) => !schedules.has(scheduleId));
    const created = await this.#readCreations(unknown, jars, signal);
    for (const event of created) schedules.set(event.scheduleId, newRecurringTip(event));

    // A collection's event is an ordinary tip, so each tip that could be one is looked into.
    const sourcesOf = possibleSources(schedules.values());
    const references = await referencesIn(this.#db, payments);
    const examined = await this.#unexamined(
      payments.filter((payment) => references.has(payment) || sourcesOf(payment).length > 0),
    );
    await this.#chain.divide(examined, signal);
    for (const payment of examined) {
      const terms = references.get(payment);
      if (terms && meets(payment, terms)) payment.reference = terms.reference;
    }
    const origins = await this.#readOrigins(
      examined.filter((each) => sourcesOf(each).length > 0),
      signal,
    );

    const changes = scheduleEvents.filter((event) => event.kind !== "schedule-created");
    const changed = new Set(created.map(({ scheduleId }) => scheduleId));
    for (const event of [...examined, ...changes].sort(inChainOrder)) {
      const schedule =
        event.kind === "payment"
          ? await this.#sourceOf(event, origins.get(event), sourcesOf(event), signal)
          : schedules.get(event.scheduleId);
      if (!schedule) continue;
      if (event.kind === "payment") applyCollection(schedule, event);
      else if (event.id > schedule.eventId) applyChange(schedule, event);
      if (event.id > schedule.eventId) schedule.eventId = event.id;
      changed.add(schedule.id);
    }
    this.#answers.clear();
    const toSave = [...schedules.values()].filter(({ id }) => changed.has(id));
    return { events: [...created, ...changes], changed: toSave, examined };
  }

  async #unexamined(payments: Payment[]): Promise<Payment[]> {
    if (payments.length === 0) return [];
    const { rows } = await sql<{ eventId: string }>`
      select event_id from ${lookupSet("wanted", payments, examinedColumns)}
      join examined_payments using (event_id, tx_hash)`.execute(this.#db);
    const seen = new Set(rows.map(({ eventId }) => eventId));
    return payments.filter(({ id }) => !seen.has(id) && seen.add(id));
  }

  async #readCreations(
    events: Creation[],
    jars: Jar[],
    signal: AbortSignal,
  ): Promise<NewSchedule[]> {
    const answers = await this.#askEach(events, (event) =>
      readCreation(this.#contract, event, signal),
    );
    const created = answers.filter((event) => event !== undefined);
    const known = await loadJars(
      this.#db,
      created.map(({ jarId }) => jarId),
    );
    for (const jar of jars) known.set(jar.id, jar);
    return created.map((event) => {
      const jar = known.get(event.jarId);
      return jar ? { ...event, jarOwner: ownerAt(jar, event.id) } : event;
    });
  }

  async #readOrigins(
    payments: Payment[],
    signal: AbortSignal,
  ): Promise<Map<Payment, TipOrigin | undefined>> {
    const { recurring } = this.#contract;
    const origins = await this.#askEach(payments, ({ txHash }) =>
      recurring.originOf(txHash, signal),
    );
    return new Map(payments.map((payment, index) => [payment, origins[index]]));
  }

  async #sourceOf(
    { amount, message }: Payment,
    origin: TipOrigin | undefined,
    candidates: RecurringTip[],
    signal: AbortSignal,
  ): Promise<RecurringTip | undefined> {
    if (origin?.kind === "collection") return candidates.find(({ id }) => id === origin.scheduleId);
    if (origin?.kind !== "unknown") return undefined;
    // The call cannot be seen: it was the schedule whose due ledger has moved further than we know.
    for (const candidate of candidates) {
      const today = await this.#contract.recurring.getSchedule(candidate.id, signal);
      const sameTerms = today?.amount === amount && today.message === message;
      if (sameTerms && today.nextDueLedger > candidate.nextDueLedger) return candidate;
    }
    return undefined;
  }

  #askEach<Event extends { id: string }, Answer>(
    events: Event[],
    read: (event: Event) => Promise<Answer>,
  ): Promise<Answer[]> {
    return this.#limit
      .map(events, async (event) => {
        if (!this.#answers.has(event.id)) this.#answers.set(event.id, await read(event));
        return this.#answers.get(event.id) as Answer;
      })
      .finally(() => this.#limit.clearQueue());
  }
}

export async function saveMatches(tx: Db, { changed, examined }: Matches): Promise<void> {
  await saveRecurringTips(tx, changed);
  if (examined.length === 0) return;
  await sql`
    insert into examined_payments select * from ${rowSet("incoming", examined, examinedColumns)}
    on conflict do nothing`.execute(tx);
}

export function inChainOrder(one: { id: string }, other: { id: string }): number {
  return one.id < other.id ? -1 : 1;
}

/** Returns a function that lists the schedules which, as they are by then, could have made a payment. */
function possibleSources(schedules: Iterable<RecurringTip>): (payment: Payment) => RecurringTip[] {
  const bySupporter = new Map<string, RecurringTip[]>();
  for (const schedule of schedules) {
    const { supporter } = schedule;
    if (!bySupporter.get(supporter)?.push(schedule)) bySupporter.set(supporter, [schedule]);
  }
  // The schedule was due, or the payment is read late, after events that followed it.
  const couldPay = ({ cancelled, nextDueLedger, eventId }: RecurringTip, { id, ledger }: Payment) =>
    id < eventId || (!cancelled && ledger >= nextDueLedger);
  return (payment) =>
    bySupporter
      .get(payment.from)
      ?.filter((each) => each.jarId === payment.jarId && couldPay(each, payment)) ?? [];
}

function applyCollection(schedule: RecurringTip, payment: Payment): void {
  const { id, jarId, jarOwner: payee, joined, mayJoin, cancelled } = schedule;
  payment.scheduleId = id;
  payment.isMembership =
    (joined || (mayJoin && !cancelled)) &&
    meets(payment, { jarId, payee, asset: USDC, amount: 1n });
  schedule.joined ||= payment.isMembership;
  schedule.nextDueLedger += schedule.periodLedgers;
}

function applyChange(schedule: RecurringTip, event: ScheduleChange): void {
  if (event.kind === "schedule-cancelled") schedule.cancelled = true;
  else schedule.mayJoin &&= referenceIn(event.message) === undefined;
}

/**
 * The terms that a schedule began with; no event has its message. `get_recurring` answers for
 * today, when it may be changed or gone, so it stands in only where the call cannot be seen.
 */
async function readCreation(
  contract: TipSplitter,
  { terms, ...event }: Creation,
  signal: AbortSignal,
): Promise<NewSchedule | undefined> {
  const read =
    (await termsOfCall(contract, event.txHash, signal)) ??
    (await readFor(scheduleKey(event.scheduleId), () =>
      contract.recurring.getSchedule(event.scheduleId, signal),
    ));
  if (!read) return undefined;
  const { jarId, amount, periodLedgers, message } = read;
  // Today's owner stands in for that of a jar which is older than the mirror.
  const jar = await readFor(jarKey(jarId), () => contract.reader.getJar(jarId, signal)).catch(
    (error: unknown) => {
      if (!(error instanceof CannotHandle)) throw error;
      // The schedule's collections are tips to the jar, and must not pass it.
      throw new CannotHandle([jarKey(jarId), scheduleKey(event.scheduleId)], error.cause);
    },
  );
  const nextDueLedger = event.ledger + periodLedgers;
  const jarOwner = jar?.owner ?? null;
  return { ...event, jarId, amount, periodLedgers, nextDueLedger, message, jarOwner, ...terms };
}

async function termsOfCall(
  { rpc, contractId }: TipSplitter,
  txHash: string,
  signal: AbortSignal,
): Promise<(Omit<ScheduleTerms, "nextDueLedger"> & { message: string }) | undefined> {
  const record = await transactionRecord(rpc, txHash, signal);
  const call = record.status === "SUCCESS" ? callIn(record.envelopeXdr) : undefined;
  if (call?.contractId !== contractId || call.name !== "create_recurring") return undefined;
  const [, jarId, amount, period, message] = call.args.map((argument) =>
    decodeScVal(argument.toXdr("base64")),
  );
  return {
    jarId: asJarId(jarId, "jar_id"),
    amount: asAmount(amount, "amount"),
    periodLedgers: asCount(period, "period_ledgers"),
    message: asText(message, "message"),
  };
}
