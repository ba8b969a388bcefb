import { z } from "zod";
import { ASSET_DECIMALS } from "../../platform/amount.ts";
import type { Server } from "../../platform/http/server.ts";
import { jarStatus, jarStatusShape } from "../../payments/jars/mirror.ts";
import { collectorHealth } from "../collector/status.ts";
import type { ChainContext } from "../context.ts";
import { deadlineOf } from "../mandates/life-cycle.ts";
import type { MandateRecord } from "../mandates/mandate.ts";
import { findMandate, mandateNotFound } from "../mandates/reads.ts";
import { idField, isoTime, mandateShape, showMandate } from "../mandates/shapes.ts";
import { followedLedgerFor, followerProgress } from "../progress.ts";
import { allowanceNeed, allowanceNeedShape } from "../schedules/allowance.ts";

export const merchantShape = z.object({
  slug: z.string(),
  displayName: z.string().nullable(),
  avatarUrl: z.string().nullable(),
});

const checkoutShape = mandateShape.omit({ metadata: true }).extend({
  nextStep: z
    .enum(["pay", "schedule"])
    .nullable()
    .describe(
      "`schedule` is `approve`, then `create_recurring`. Null if nothing should be signed.",
    ),
  followedLedger: z.int().describe("The answer reflects every payment up to this ledger."),
  jarOwner: z.string().describe("The wallet that must own the jar for a payment to count."),
  expiresAt: isoTime.nullable().describe("When it expires, unless it is activated or ends first."),
  allowanceNeed: allowanceNeedShape.nullable(),
  collecting: z
    .boolean()
    .nullable()
    .describe("Whether a collector runs, to take the later charges. Null for a one-time order."),
  successUrl: z.string().nullable(),
  cancelUrl: z.string().nullable(),
  merchant: merchantShape,
  jar: jarStatusShape,
  network: z.object({
    passphrase: z.string(),
    contractId: z.string(),
    token: z.string(),
    decimals: z.int(),
  }),
});

type Checkout = z.infer<typeof checkoutShape>;

export function checkoutRoute(server: Server, context: ChainContext): void {
  server.get(
    "/checkout/:id",
    {
      schema: {
        summary: "Get all that a checkout page shows",
        description: "It needs no credentials: whoever has a mandate's id may pay it.",
        tags: ["Payers"],
        params: z.object({ id: idField }),
        response: { 200: checkoutShape },
      },
    },
    async ({ params }, reply) =>
      reply.header("cache-control", "no-store").send(await checkoutOf(context, params.id)),
  );
}

async function checkoutOf(context: ChainContext, id: string): Promise<Checkout> {
  const { db, clock, settings, profiles, contractId, token } = context;
  // Read first, so that the rest is at least as new.
  const progress = await followerProgress(db);
  const mandate = await findMandate(db, id);
  const { jarId, jarOwner, periodLedgers, periodSeconds, successUrl, cancelUrl } = mandate;
  const jar = await jarStatus(db, { jarId, wallet: jarOwner });
  const merchant = (await profiles.find(db, "wallet", [jarOwner])).get(jarOwner);
  if (!merchant) throw mandateNotFound();
  const recurs = periodLedgers !== null && periodSeconds !== null;
  return {
    // The response shape drops `metadata`, and all of the merchant that is not public.
    ...showMandate(mandate, settings),
    merchant,
    nextStep: jar.status === "verified" ? nextStep(mandate, clock()) : null,
    followedLedger: followedLedgerFor(mandate, progress),
    jarOwner,
    expiresAt: deadlineOf(mandate)?.toISOString() ?? null,
    allowanceNeed: recurs
      ? allowanceNeed({ ...mandate, periodLedgers, periodSeconds }, clock())
      : null,
    collecting: recurs ? (await collectorHealth(context)).status !== "off" : null,
    successUrl,
    cancelUrl,
    jar,
    network: {
      passphrase: settings.NETWORK_PASSPHRASE,
      contractId,
      token,
      decimals: ASSET_DECIMALS,
    },
  };
}

/** By our clock, since a mandate stays pending past its deadline while the follower is behind. */
function nextStep(mandate: MandateRecord, now: Date): Checkout["nextStep"] {
  if (mandate.status !== "pending" || (deadlineOf(mandate) ?? now) <= now) return null;
  return mandate.payer === null ? "pay" : "schedule";
}
