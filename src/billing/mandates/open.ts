import { ledgerHead } from "../../chain/ledger-head.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError, problemSentence } from "../../platform/http/api-error.ts";
import { duration, money } from "../../platform/words.ts";
import { ownCreator } from "../../tips/creators/profiles.ts";
import { jarStanding } from "../../tips/jars/standing.ts";
import type { ChainContext } from "../context.ts";
import { shortestPeriod } from "../schedules/schedule.ts";
import { changeMandates } from "./batch.ts";
import { digestOf, openedBy, type OpenRequest } from "./idempotency.ts";
import { newMandate, type MandateRecord } from "./mandate.ts";
import { INTERVAL_SECONDS, type Order } from "./order.ts";
import { checkUnpaidLimit } from "./unpaid.ts";

type Period = Pick<MandateRecord, "periodLedgers" | "periodSeconds">;

export async function openMandate(
  context: ChainContext,
  { merchant, idempotencyKey }: Omit<OpenRequest, "requestDigest">,
  order: Order,
): Promise<MandateRecord> {
  const { db, clock, settings } = context;
  const request = { merchant, idempotencyKey, requestDigest: idempotencyKey && digestOf(order) };
  // A repeat is answered even if the chain is down by now, or `endsAt` has passed.
  const earlier = await openedBy(db, request);
  if (earlier) return earlier;

  const { amountRaw: amount, endsAt = null } = order;
  if (endsAt && endsAt <= clock()) throw badField("endsAt", "must be in the future");
  const period = await periodOf(context, order);

  return changeMandates(context, async (batch, tx) => {
    const racing = await openedBy(tx, request);
    if (racing) return racing;
    const mandate = newMandate({
      ...request,
      ...(await verifiedJar(tx, merchant)),
      ...period,
      amount,
      endsAt,
      maxCharges: order.maxCharges ?? null,
      description: order.description ?? null,
      metadata: order.metadata ?? {},
      successUrl: order.successUrl ?? null,
      cancelUrl: order.cancelUrl ?? null,
      createdAt: clock(),
    });
    await checkUnpaidLimit(tx, mandate, settings.UNPAID_MANDATES_PER_DAY);
    return batch.open(mandate);
  });
}

async function periodOf(
  { rpc, recurring, settings }: ChainContext,
  { amountRaw, interval, periodLedgers: given }: Order,
): Promise<Period | undefined> {
  if (!interval && !given) return undefined;
  if (amountRaw < settings.COLLECT_MIN_AMOUNT) {
    const least = settings.COLLECT_MIN_AMOUNT;
    const rule = `must be at least ${least} (${money(least)}) to recur`;
    throw badField("amountRaw", rule);
  }
  const [isSupported, { secondsPerLedger }] = await Promise.all([
    recurring.isSupported(),
    ledgerHead(rpc),
  ]).catch(() => {
    throw new ApiError(503, "CHAIN_UNAVAILABLE", "Cannot ask the chain about periods. Try again.");
  });
  if (!isSupported) {
    const message = "This contract has no recurring functions. Leave out the period.";
    throw new ApiError(409, "RECURRING_UNSUPPORTED", message);
  }

  const seconds = interval ? INTERVAL_SECONDS[interval] : (given ?? 0) * secondsPerLedger;
  const periodLedgers = Math.round(seconds / secondsPerLedger);
  const shortest = shortestPeriod(settings, secondsPerLedger);
  if (periodLedgers < shortest) {
    const time = duration(settings.COLLECT_MIN_PERIOD);
    throw interval
      ? badField("interval", `must be at least ${time}`)
      : badField("periodLedgers", `must be at least ${shortest} ledgers, which is ${time}`);
  }
  return { periodLedgers, periodSeconds: Math.round(seconds) };
}

async function verifiedJar(
  tx: Db,
  accountId: string,
): Promise<Pick<MandateRecord, "jarId" | "jarOwner">> {
  const creator = await ownCreator(tx, { accountId });
  const { status } = await jarStanding(tx, creator);
  if (creator.claimedAt && status === "verified") {
    return { jarId: creator.jarId, jarOwner: creator.wallet };
  }
  const message =
    status === "owned_by_another"
      ? `Another wallet owns the jar "${creator.jarId}", so payments would not reach you.`
      : "Choose your page's name and register its jar on the network first.";
  throw new ApiError(409, "JAR_NOT_VERIFIED", message);
}

function badField(name: string, rule: string): ApiError {
  return new ApiError(400, "BAD_REQUEST", problemSentence(name, rule));
}
