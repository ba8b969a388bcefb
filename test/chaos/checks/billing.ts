import type { Mandate } from "../../../src/client/index.ts";
import type { Creator } from "../cast.ts";
import { differ, groupBy, mismatches, type ChainTip } from "../truth.ts";

export type Bill = Awaited<ReturnType<typeof readBills>>[number];

/** Each mandate that a merchant opened, with what the chain and the API say became of it. */
export async function readBills(creators: Creator[], opened: Mandate[], tips: ChainTip[]) {
  const list = async (path: string) =>
    (await Promise.all(creators.map((creator) => creator.list(path)))).flat();
  const charges = groupBy(await list("/charges"), ({ mandateId }) => mandateId);
  const events = groupBy(await list("/events"), ({ data }) => data.mandateId ?? data.id);
  const payments = groupBy(tips, ({ message }) => message);
  const openedIds = new Set(opened.map(({ id }) => id));
  const listed = new Map((await list("/mandates")).map((mandate) => [mandate.id, mandate]));
  return [...new Map([...opened.map((mandate) => [mandate.id, mandate] as const), ...listed])].map(
    ([id, mandate]) => ({
      mandate,
      wasAskedFor: openedIds.has(id),
      payments: payments.get(mandate.reference) ?? [],
      charges: charges.get(id) ?? [],
      events: events.get(id) ?? [],
    }),
  );
}

/** The contract lets missed periods be collected in a burst, so only the collector prevents it. */
export function* chargedOncePerPeriod(bills: Bill[]) {
  for (const { mandate, payments } of bills) {
    const { id, periodLedgers, maxCharges } = mandate;
    if (payments.length > (maxCharges ?? Infinity)) yield `${id} paid ${payments.length} times`;
    for (const [index, { ledger }] of payments.slice(1).entries()) {
      const gap = ledger - payments[index].ledger;
      if (gap < periodLedgers) yield `${id} paid twice in ${gap} of its ${periodLedgers} ledgers`;
    }
  }
}

export function* paymentsReportedOnce(bills: Bill[]) {
  for (const { mandate, wasAskedFor, payments, charges, events } of bills) {
    const { id, status, periodLedgers, maxCharges } = mandate;
    if (!wasAskedFor) yield `${id} is a second mandate for one request`;
    const isPaidUp = periodLedgers === null || payments.length === maxCharges;
    yield* differ(`${id}'s status`, status, isPaidUp ? "completed" : "revoked");

    const paid = payments.map(({ txHash, amount }) => `${txHash} ${amount}`);
    const succeeded = (all) =>
      all
        .filter((charge) => charge.status === "succeeded")
        .map(({ txSignature, amountRaw }) => `${txSignature} ${amountRaw}`);
    yield* mismatches(`${id}'s charges`, succeeded(charges), paid);
    yield* mismatches(`${id}'s events`, succeeded(events.map(({ data }) => data)), paid);
    const sequences = events.map(({ sequence }) => sequence);
    yield* differ(
      `${id}'s sequence`,
      sequences,
      sequences.map((_, index) => index + 1),
    );
  }
}
