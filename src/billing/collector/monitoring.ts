import { Gauge, type Registry } from "prom-client";
import type { Server } from "../../platform/http/server.ts";
import type { BillingContext } from "../mandates/batch.ts";
import { collectorHealth, collectorHealthShape, type CollectorHealth } from "./status.ts";

const STROOPS_PER_XLM = 10_000_000;

export function collectorHealthRoute(server: Server, context: BillingContext): void {
  const schema = {
    summary: "Are recurring charges being collected?",
    tags: ["Health"],
    response: { 200: collectorHealthShape },
  };
  server.get("/health/collector", { schema }, () => collectorHealth(context));
}

export function registerCollectorMetrics(registry: Registry, context: BillingContext): void {
  let known: CollectorHealth | undefined;
  let reading: Promise<void> | undefined;

  async function refresh(): Promise<void> {
    // Without the database, the last reading stands; the scrape must not fail.
    known = await collectorHealth(context).catch(() => known);
    reading = undefined;
  }

  function gauge(name: string, help: string, read: (health: CollectorHealth) => number): void {
    new Gauge({
      name: `ledgerbell_collector_${name}`,
      help,
      registers: [registry],
      async collect() {
        await (reading ??= refresh());
        if (known) this.set(read(known));
      },
    });
  }

  gauge("up", "1 while a collector runs and has no problem.", ({ status }) =>
    Number(status === "ok"),
  );
  gauge(
    "balance_xlm",
    "What the collector's account can spend.",
    ({ balanceRaw }) => Number(balanceRaw) / STROOPS_PER_XLM,
  );
  gauge(
    "fees_last_day_xlm",
    "What the collector has spent in 24 hours.",
    ({ feesLastDayRaw }) => Number(feesLastDayRaw) / STROOPS_PER_XLM,
  );
  gauge("backlog", "Charges that are due.", ({ backlog }) => backlog);
  gauge("held", "Charges that are put off through no fault of their payers.", ({ held }) =>
    Object.values(held).reduce((sum, count) => sum + count, 0),
  );
}
