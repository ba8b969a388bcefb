import { z } from "zod";
import { ledgerHead } from "../../chain/ledger-head.ts";
import { later, MINUTE, SECOND } from "../../platform/clock.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { collectorHealth } from "../collector/status.ts";
import type { ChainContext } from "../context.ts";
import { INTERVAL_SECONDS } from "../mandates/order.ts";
import { ALLOWANCE_LEDGERS, chargesPerAllowance } from "../schedules/allowance.ts";
import { ledgersIn, shortestPeriod } from "../schedules/schedule.ts";

const HELD_FOR = MINUTE;

const monthlyShape = z
  .object({
    minAmountRaw: z.string(),
    periodLedgers: z.int(),
    periodSeconds: z.int(),
    allowanceCharges: z.int().describe("Approve this many times the amount, plus what remains."),
    allowanceLedgers: z.int().describe("Let the approval expire this many ledgers from now."),
  })
  .nullable()
  .describe("Null if no collector runs, the contract has no schedules, or a month is too short.");

type Monthly = z.infer<typeof monthlyShape>;

export function membershipTermsRoute(server: Server, context: ChainContext): void {
  const { clock, settings } = context;
  // Each visit to a tip page asks, and must not cost a call of the node.
  let held: { monthly: Promise<Monthly>; until: Date } | undefined;

  server.get(
    "/membership_terms",
    {
      config: {
        limit: { bucket: "terms", perMinute: settings.RESOLVE_RATE_LIMIT, code: "RATE_LIMITED" },
      },
      schema: {
        summary: "Get the terms on which a monthly tip is collected",
        tags: ["Payers"],
        response: { 200: z.object({ monthly: monthlyShape }) },
      },
    },
    async () => {
      if (!held || held.until <= clock()) {
        held = { monthly: monthlyTerms(context), until: later(clock(), HELD_FOR) };
      }
      const monthly = await held.monthly.catch(() => {
        held = undefined;
        throw new ApiError(503, "CHAIN_UNAVAILABLE", "Cannot ask the chain. Try again.");
      });
      return { monthly };
    },
  );
}

async function monthlyTerms(context: ChainContext): Promise<Monthly> {
  const { rpc, recurring, settings } = context;
  if ((await collectorHealth(context)).status === "off") return null;
  if (!(await recurring.isSupported())) return null;
  const { secondsPerLedger } = await ledgerHead(rpc);
  const periodLedgers = ledgersIn(INTERVAL_SECONDS.month * SECOND, secondsPerLedger);
  if (periodLedgers < shortestPeriod(settings, secondsPerLedger)) return null;
  return {
    minAmountRaw: String(settings.COLLECT_MIN_AMOUNT),
    periodLedgers,
    periodSeconds: INTERVAL_SECONDS.month,
    allowanceCharges: chargesPerAllowance(periodLedgers),
    allowanceLedgers: ALLOWANCE_LEDGERS,
  };
}
