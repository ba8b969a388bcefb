// What the payments consumer tells the products, and how that is written in its log.
import type { EventPosition } from "../chain/chain-event.ts";
import type { LogEntry } from "../chain/consumer.ts";
import type { RecurringEvent, ScheduleTerms } from "../chain/contracts/recurring.ts";
import type { JarEvent } from "../chain/contracts/tip-splitter.ts";
import type { Amendments } from "./jars/timeline.ts";
import type { Basis, Division } from "./shares.ts";

export interface Payment extends EventPosition {
  kind: "payment";
  from: string;
  /** Who owned the jar at the time. Null if the chain knew no such jar. */
  to: string | null;
  asset: string;
  amount: bigint;
  fee: bigint;
  message: string;
  jarId: string;
  /** The id that the jar has now, for as long as it stayed with `to`. */
  currentJarId: string;
  /** Who got what. Missing where only its transaction can tell, which `ChainReads` reads. */
  division?: Division;
  /**
   * The registered reference whose terms it meets. Like the next two, it is set only the first
   * time that a payment is read, so that reading the chain again pays for nothing twice.
   */
  reference?: string;
  /** The schedule that it was collected from. */
  scheduleId?: bigint;
  /** That schedule was made directly on the jar, with no reference. */
  isMembership?: boolean;
}

export interface NewSchedule extends EventPosition, ScheduleTerms {
  kind: "schedule-created";
  scheduleId: bigint;
  supporter: string;
  message: string;
  /** Whom the supporter meant to pay: the jar's owner at the time. */
  jarOwner: string | null;
}

export type ScheduleChange = Exclude<RecurringEvent, { kind: "schedule-created" }>;

/** A page's amendments come with its first jar event, and apply before any of its payments. */
export type JarChange = JarEvent & { amendments?: Amendments };

export type PaymentsEvent = Payment | NewSchedule | ScheduleChange | JarChange;

type AsJson<Event> = Event extends unknown
  ? LogEntry & {
      [Key in keyof Event as Exclude<Key, "closedAt" | "division">]: Event[Key] extends
        bigint | undefined
        ? string
        : Event[Key];
    }
  : never;

type PaymentEntry = AsJson<Payment> & {
  division?: [basis: Basis, shares: [to: string, moved: string, held: boolean][], kept: string];
};

export type PaymentsEntry = PaymentEntry | AsJson<Exclude<PaymentsEvent, Payment>>;

export function toEntry(event: PaymentsEvent): PaymentsEntry {
  const ledgerClosedAt = isoTime(event.closedAt);
  if (event.kind !== "payment") {
    const text = JSON.stringify(
      { ...event, closedAt: undefined, ledgerClosedAt },
      (_, value: unknown) => (typeof value === "bigint" ? String(value) : value),
    );
    return JSON.parse(text) as PaymentsEntry;
  }
  const { kind, id, ledger, txHash, from, to, asset, message, jarId, currentJarId } = event;
  const { division, reference, isMembership } = event;
  // prettier-ignore
  return {
    kind, id, ledger, ledgerClosedAt, txHash, from, to, asset, message, jarId, currentJarId,
    reference, isMembership,
    amount: String(event.amount),
    fee: String(event.fee),
    scheduleId: event.scheduleId?.toString(),
    division: division && [
      division.basis,
      division.shares.map((share) => [share.to, String(share.moved), share.held]),
      String(division.kept ?? 0n),
    ],
  };
}

export function fromEntry(entry: PaymentsEntry): PaymentsEvent {
  const closedAt = new Date(entry.ledgerClosedAt);
  switch (entry.kind) {
    case "payment":
      return paymentIn(entry, closedAt);
    case "schedule-created":
    case "schedule-updated":
      return {
        ...entry,
        closedAt,
        scheduleId: BigInt(entry.scheduleId),
        amount: BigInt(entry.amount),
      };
    case "schedule-cancelled":
      return { ...entry, closedAt, scheduleId: BigInt(entry.scheduleId) };
    default:
      return { ...entry, closedAt };
  }
}

function paymentIn(entry: PaymentEntry, closedAt: Date): Payment {
  const { kind, id, ledger, txHash, from, to, asset, message, jarId, currentJarId } = entry;
  const { division, reference, scheduleId, isMembership } = entry;
  // prettier-ignore
  return {
    kind, id, ledger, closedAt, txHash, from, to, asset, message, jarId, currentJarId,
    reference, isMembership,
    amount: BigInt(entry.amount),
    fee: BigInt(entry.fee),
    scheduleId: scheduleId === undefined ? undefined : BigInt(scheduleId),
    division: division && {
      basis: division[0],
      shares: division[1].map(([payee, moved, held]) => ({ to: payee, moved: BigInt(moved), held })),
      kept: BigInt(division[2]) || undefined,
    },
  };
}

let lastFormatted = { time: Number.NaN, text: "" };

/** A ledger's payments share their time, and formatting it for each of them shows in a profile. */
export function isoTime(date: Date): string {
  const time = date.getTime();
  if (time !== lastFormatted.time) lastFormatted = { time, text: date.toISOString() };
  return lastFormatted.text;
}
