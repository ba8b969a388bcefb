import { asJarId } from "../../chain/contracts/jar-id.ts";
import type { RecurringEvent, ScheduleTerms } from "../../chain/contracts/recurring.ts";
import { asAmount, asCount, asText } from "../../chain/sc-fields.ts";
import { decodeScVal } from "../../chain/sc-val.ts";
import { callIn, transactionRecord } from "../../chain/transactions/records.ts";
import type { ChainContext } from "../context.ts";

export type CreationEvent = Extract<RecurringEvent, { kind: "schedule-created" }>;

export interface Creation extends ScheduleTerms {
  message: string;
  /** Stands in for the owner of a jar that is older than the mirror. */
  ownerToday: string | null;
}

/**
 * The terms that a schedule began with; no event has its message. `get_recurring` answers for
 * today, when it may be changed or gone, so it stands in only where the call cannot be seen.
 */
export async function readCreation(
  context: ChainContext,
  event: CreationEvent,
  signal: AbortSignal,
): Promise<Creation | undefined> {
  const read =
    (await termsOfCall(context, event, signal)) ??
    (await context.recurring.getSchedule(event.scheduleId, signal));
  if (!read) return undefined;
  const { jarId, amount, periodLedgers, message } = read;
  const nextDueLedger = event.ledger + periodLedgers;
  const ownerToday = (await context.reader.getJar(jarId, signal))?.owner ?? null;
  return { jarId, amount, periodLedgers, nextDueLedger, message, ownerToday, ...event.terms };
}

async function termsOfCall(
  { rpc, contractId }: ChainContext,
  { txHash }: CreationEvent,
  signal: AbortSignal,
): Promise<Omit<Creation, "nextDueLedger" | "ownerToday"> | undefined> {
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
