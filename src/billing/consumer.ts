import { sql, type RawBuilder } from "kysely";
import pLimit from "p-limit";
import type { Consumer } from "../chain/consumer.ts";
import { ledgerHead } from "../chain/ledger-head.ts";
import { publish } from "../delivery/events.ts";
import { READS_AT_ONCE } from "../payments/chain-reads.ts";
import { fromEntry, type PaymentsEntry, type PaymentsEvent } from "../payments/payment.ts";
import { referenceIn } from "../payments/references.ts";
import { PAYMENTS, TIP_SPLITTER } from "../payments/tip-splitter.ts";
import { lookupSet } from "../platform/database/row-set.ts";
import { applyPage, type ScheduleLookups } from "./apply-page.ts";
import type { ChainContext } from "./context.ts";
import { Batch } from "./mandates/batch.ts";
import { retireMandates } from "./mandates/endings.ts";
import { PRODUCT } from "./product.ts";
import { coverage } from "./progress.ts";
import { readAllowance } from "./schedules/allowance.ts";
import { loadSchedules, saveSchedules } from "./schedules/store.ts";

interface BillingPage extends ScheduleLookups {
  events: PaymentsEvent[];
}

/** Moves mandates and schedules by the log of payments, in a fixed number of statements a page. */
export function billingConsumer(
  context: ChainContext,
): Consumer<PaymentsEvent, BillingPage, PaymentsEntry> {
  const { clock, settings, profiles, rpc } = context;
  // Kept until a page has them all, so that each retry of a long one gets further.
  let allowances: ScheduleLookups["allowances"] = new Map();
  return {
    name: PRODUCT,
    source: TIP_SPLITTER,
    after: PAYMENTS,
    decode: (entry) => (mayMatter(entry) ? fromEntry(entry) : undefined),

    async prepare(events, signal) {
      const payers = new Set(events.flatMap(scheduledPayer));
      if (payers.size === 0) return { events, allowances, secondsPerLedger: 0 };
      const head = await ledgerHead(rpc, signal);
      const inTurn = pLimit(READS_AT_ONCE);
      const unread = [...payers].filter((payer) => !allowances.has(payer));
      await inTurn
        .map(unread, async (payer) => {
          allowances.set(payer, (await readAllowance(context, payer, head, signal)).expiresAt);
        })
        .finally(() => inTurn.clearQueue());
      const page = { events, allowances, secondsPerLedger: head.secondsPerLedger };
      allowances = new Map();
      return page;
    },

    async store(tx, { events, ...lookups }) {
      const now = clock();
      const scheduleIds = events.flatMap((event) =>
        "scheduleId" in event ? (event.scheduleId ?? []) : [],
      );
      const payees = events.flatMap((event) =>
        event.kind === "payment" && event.isMembership ? (event.to ?? []) : [],
      );
      const batch = new Batch();
      const loaded = {
        mandates: await batch.load(tx, mandatesTouchedBy(events, scheduleIds)),
        schedules: await loadSchedules(tx, scheduleIds, { lock: true }),
        merchants: await profiles.find(tx, "wallet", payees),
        gapFoundAt: (await coverage(tx)).gapFoundAt,
      };
      await saveSchedules(tx, applyPage({ ...loaded, ...lookups, batch, settings, now }, events));
      await publish(tx, PRODUCT, await batch.save(tx, settings, now), now);
    },

    retire: async (tx) => `Mandates ended: ${await retireMandates({ ...context, db: tx })}.`,
  };
}

function mayMatter(entry: PaymentsEntry): boolean {
  if (entry.kind === "payment") return (entry.reference ?? entry.scheduleId) !== undefined;
  return entry.kind !== "jar-created" && entry.kind !== "splits-changed";
}

function scheduledPayer(event: PaymentsEvent): string[] {
  if (event.kind === "schedule-created") return [event.supporter];
  return event.kind === "payment" && event.scheduleId !== undefined ? [event.from] : [];
}

function mandatesTouchedBy(events: PaymentsEvent[], scheduleIds: bigint[]): RawBuilder<unknown> {
  const references = events.flatMap((event) =>
    "message" in event ? (referenceIn(event.message) ?? []) : [],
  );
  const changedJars = events.flatMap((event) =>
    event.kind === "payment" || "scheduleId" in event ? [] : event.jarId,
  );
  const having = (column: string, type: string, values: (string | bigint)[]) => {
    const wanted = lookupSet("wanted", [...new Set(values)], { value: [type, (value) => value] });
    return sql`select id from ${wanted} join mandates on ${sql.ref(column)} = value`;
  };
  return sql`${having("reference", "text", references)}
    union ${having("schedule_id", "numeric", scheduleIds)}
    union ${having("jar_id", "text", changedJars)} where status = 'active'`;
}
