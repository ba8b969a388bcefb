import type { Registry } from "prom-client";
import { storedGauges } from "../../chain/stored-gauges.ts";
import type { Server } from "../../platform/http/server.ts";
import type { BillingContext } from "../context.ts";
import { collectorHealth, collectorHealthShape } from "./status.ts";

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
  const gauge = storedGauges(registry, () => collectorHealth(context));
  gauge("ledgerbell_collector_up", "1 while a collector runs and has no problem.", ({ status }) =>
    Number(status === "ok"),
  );
  gauge(
    "ledgerbell_collector_balance_xlm",
    "What the collector's account can spend.",
    ({ balanceRaw }) => Number(balanceRaw) / STROOPS_PER_XLM,
  );
  gauge(
    "ledgerbell_collector_fees_last_day_xlm",
    "What the collector has spent in 24 hours.",
    ({ feesLastDayRaw }) => Number(feesLastDayRaw) / STROOPS_PER_XLM,
  );
  gauge("ledgerbell_collector_backlog", "Charges that are due.", ({ backlog }) => backlog);
  gauge(
    "ledgerbell_collector_held",
    "Charges that are put off through no fault of their payers.",
    ({ held }) => Object.values(held).reduce((sum, count) => sum + count, 0),
  );
}
