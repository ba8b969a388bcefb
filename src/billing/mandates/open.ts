import { createHash } from "node:crypto";
import { sql } from "kysely";
import { accountGone, type Profiles } from "../../accounts/profiles.ts";
import { ledgerHead } from "../../chain/ledger-head.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError, problemSentence } from "../../platform/http/api-error.ts";
import { duration, money } from "../../platform/words.ts";
import { jarStatus } from "../../payments/jars/mirror.ts";
import type { ChainContext } from "../context.ts";
import { shortestPeriod } from "../schedules/schedule.ts";
import { changeMandates } from "./batch.ts";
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
    // One merchant's orders open in turn, for the idempotency key and the limit.
    await sql`select pg_advisory_xact_lock(hashtext('ledgerbell merchant'), hashtext(${merchant}))`.execute(
      tx,
    );
    const racing = await openedBy(tx, request);
    if (racing) return racing;
    const mandate = newMandate({
      ...request,
      ...(await verifiedJar(tx, context.profiles, merchant)),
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
  profiles: Profiles,
  accountId: string,
): Promise<Pick<MandateRecord, "jarId" | "jarOwner">> {
  const profile = (await profiles.find(tx, "accountId", [accountId])).get(accountId);
  if (!profile) throw accountGone();
  const { status } = await jarStatus(tx, profile);
  if (profile.claimedAt && status === "verified") {
    return { jarId: profile.jarId, jarOwner: profile.wallet };
  }
  const message =
    status === "owned_by_another"
      ? `Another wallet owns the jar "${profile.jarId}", so payments would not reach you.`
      : "Choose your page's name and register its jar on the network first.";
  throw new ApiError(409, "JAR_NOT_VERIFIED", message);
}

function badField(name: string, rule: string): ApiError {
  return new ApiError(400, "BAD_REQUEST", problemSentence(name, rule));
}

type OpenRequest = Pick<MandateRecord, "merchant" | "idempotencyKey" | "requestDigest">;

/** The same for two bodies that differ only in the order of their keys, or in nulls. */
function digestOf({ amountRaw, metadata, ...rest }: Order): string {
  const fields = [rest, metadata ?? {}].map((part) =>
    Object.entries(part)
      .filter(([, value]) => value !== null)
      .toSorted(([a], [b]) => (a < b ? -1 : 1)),
  );
  return createHash("sha256")
    .update(JSON.stringify([String(amountRaw), fields]))
    .digest("hex");
}

/** The mandate that an earlier request with this key opened. */
async function openedBy(db: Db, request: OpenRequest): Promise<MandateRecord | undefined> {
  if (request.idempotencyKey === null) return undefined;
  const mandate = await db
    .selectFrom("mandates")
    .selectAll()
    .where("merchant", "=", request.merchant)
    .where("idempotencyKey", "=", request.idempotencyKey)
    .executeTakeFirst();
  if (mandate && mandate.requestDigest !== request.requestDigest) {
    const message = "This Idempotency-Key has opened a mandate with a different body.";
    throw new ApiError(409, "IDEMPOTENCY_KEY_REUSED", message);
  }
  return mandate;
}
