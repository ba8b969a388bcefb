import { rentCommand } from "../../chain/contract-check.ts";
import {
  type Check,
  type CheckParts,
  fault,
  type Finding,
  ok,
  START_A_WORKER,
  warning,
} from "../../platform/health/check.ts";
import { count } from "../../platform/words.ts";
import { collectorHealth, type CollectorHealth } from "./status.ts";

const READ_THE_LOG = "The log has the reason. Payers lose no attempt.";

/** Why a charge is put off, and what to do. */
const HOLDS: Record<string, [cause: string, fix: string]> = {
  contract_refused: ["the contract refuses it", "The log has the contract's error."],
  transaction_failed: ["the last transaction failed", "It is tried again after an hour."],
  fee_share_spent: [
    "a merchant has used up its share of the day's fees",
    "It goes on as the day's fees fall. Raise COLLECT_DAILY_FEE_BUDGET if the merchant is genuine.",
  ],
};

export function collectorCheck(parts: CheckParts, contractId: string): Check {
  return {
    name: "collector",
    title: "Collector",
    async run() {
      const health = await collectorHealth(parts);
      const findings = [...judgeState(health, contractId), ...judgeHolds(health)];
      if (findings.length > 0) return findings;
      return [ok(health.status === "off" ? "It is off, and no charge is due." : "It is running.")];
    },
  };
}

function judgeState(health: CollectorHealth, contractId: string): Finding[] {
  const { status, problem, backlog, reportedAt } = health;
  if (problem) return [describe(problem, health, contractId)];
  if (status === "stalled") {
    return reportedAt
      ? [fault("It has not run for over five minutes.", START_A_WORKER)]
      : [warning("It has not run yet.", START_A_WORKER)];
  }
  if (status !== "off" || backlog === 0) return [];
  return [
    fault(
      `It is off, with ${count(backlog, "charge")} due.`,
      "Set COLLECTOR_SECRET_KEY to an account with some XLM.",
    ),
  ];
}

function describe(
  problem: NonNullable<CollectorHealth["problem"]>,
  { address, held }: CollectorHealth,
  contractId: string,
): Finding {
  switch (problem) {
    case "unfunded":
      return fault("Its account has too little XLM.", `Send XLM to ${address}.`);
    case "fee_budget_spent":
      return fault(
        "It has spent its fee budget, and goes on as the day's fees fall.",
        "Raise COLLECT_DAILY_FEE_BUDGET.",
      );
    case "fee_too_high":
      return fault(
        `The network's fee is above COLLECT_MAX_FEE, which holds up ${count(held[problem] ?? 0, "charge")}.`,
        "Unless the network is busy, the call is being asked for the contract's rent. Pay that " +
          `with ${rentCommand("extend", `--id ${contractId}`)}, and again with --wasm-hash ` +
          "in place of --id for its code. Or raise COLLECT_MAX_FEE.",
      );
    case "rpc_unavailable":
      return fault("Stellar RPC does not answer it.", READ_THE_LOG);
    case "transaction_rejected":
      return fault("The node refused its transaction. It signs a new one soon.", READ_THE_LOG);
    case "internal_error":
      return fault("It failed.", READ_THE_LOG);
  }
}

function judgeHolds({ held }: CollectorHealth): Finding[] {
  return Object.entries(HOLDS).flatMap(([hold, [cause, fix]]) =>
    held[hold]
      ? warning(`It has put off ${count(held[hold], "charge")}, since ${cause}.`, fix)
      : [],
  );
}
