import { type ChainEvent, type EventPosition, positionOf } from "../chain-event.ts";
import { asAddress, asAmount, asCount, asText, type Field, field } from "../sc-fields.ts";
import { decodeScVal, type ScValue } from "../sc-val.ts";
import { asJarId } from "./jar-id.ts";

export interface ScheduleTerms {
  jarId: string;
  amount: bigint;
  periodLedgers: number;
  nextDueLedger: number;
}

type ScheduleChange =
  /** Older builds announce no terms. No build announces the message: `get_recurring` has it. */
  | { kind: "schedule-created"; terms?: ScheduleTerms }
  | { kind: "schedule-updated"; amount: bigint; message: string }
  /** By the supporter or by the jar's owner. */
  | { kind: "schedule-cancelled" };

/** A collection is not among these: it emits an ordinary tip. */
export type RecurringEvent = EventPosition &
  ScheduleChange & { scheduleId: bigint; supporter: string };

const decoders = new Map<ScValue, (data: ScValue) => ScheduleChange>([
  ["recr_add", created],
  ["recr_upd", updated],
  ["recr_del", () => ({ kind: "schedule-cancelled" })],
]);

/** Returns undefined for any other event of the tip-splitter, and throws for a malformed one. */
export function decodeRecurringEvent(event: ChainEvent): RecurringEvent | undefined {
  const [name, party] = event.topic ?? [];
  const decode = name === undefined ? undefined : decoders.get(decodeScVal(name));
  if (!decode) return undefined;
  const supporter = asAddress(party === undefined ? undefined : decodeScVal(party), "supporter");
  const data = decodeScVal(event.value);
  const scheduleId = asAmount(field(data, "id", 0), "id");
  return { ...positionOf(event), scheduleId, supporter, ...decode(data) };
}

function created(data: ScValue): ScheduleChange {
  return { kind: "schedule-created", terms: data instanceof Map ? termsIn(data) : undefined };
}

function updated(data: ScValue): ScheduleChange {
  return {
    kind: "schedule-updated",
    amount: asAmount(field(data, "amount", 1), "amount"),
    message: asText(field(data, "message", 2), "message"),
  };
}

export function termsIn(fields: ReadonlyMap<ScValue, Field>): ScheduleTerms {
  return {
    jarId: asJarId(fields.get("jar_id"), "jar_id"),
    amount: asAmount(fields.get("amount"), "amount"),
    periodLedgers: asCount(fields.get("period_ledgers"), "period_ledgers"),
    nextDueLedger: asCount(fields.get("next_due_ledger"), "next_due_ledger"),
  };
}
