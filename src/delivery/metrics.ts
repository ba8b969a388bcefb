import { Counter, Histogram, type Registry } from "prom-client";
import { SECOND } from "../platform/clock.ts";
import type { Verdict } from "./channel.ts";
import type { ChannelName } from "./schema.ts";

export type ObserveAttempt = (channel: ChannelName, verdict: Verdict, durationMs: number) => void;

/** The webhook names are Novatip's, so that its dashboards and alerts keep working. */
export function attemptMetrics(registry: Registry): ObserveAttempt {
  const registers = [registry];
  const attempts = new Counter({
    name: "novatip_webhook_deliveries_total",
    help: "Webhook attempts, pings included.",
    labelNames: ["outcome"],
    registers,
  });
  const duration = new Histogram({
    name: "novatip_webhook_delivery_duration_seconds",
    help: "How long webhook attempts took.",
    buckets: [0.1, 0.5, 1, 2, 5, 10, 30],
    registers,
  });
  const unreadable = new Counter({
    name: "novatip_webhook_decrypt_errors_total",
    help: "Webhook attempts whose address or secret could not be decrypted.",
    registers,
  });
  const byChannel = new Counter({
    name: "ledgerbell_messages_total",
    help: "Email and SMS attempts, by what came of them.",
    labelNames: ["channel", "verdict"],
    registers,
  });
  // A rate over a series that does not exist yet would miss the first failures.
  for (const outcome of ["success", "failure"]) attempts.inc({ outcome }, 0);

  return (channel, verdict, durationMs) => {
    if (channel !== "webhook") {
      byChannel.inc({ channel, verdict: verdict.kind });
      return;
    }
    attempts.inc({ outcome: verdict.kind === "delivered" ? "success" : "failure" });
    duration.observe(durationMs / SECOND);
    if (verdict.kind === "failed" && verdict.reason === "unreadable") unreadable.inc();
  };
}
