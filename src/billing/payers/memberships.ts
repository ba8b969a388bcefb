import type { Nullable } from "kysely";
import { z } from "zod";
import type { Profile } from "../../accounts/profiles.ts";
import { ledgerHead, type LedgerHead } from "../../chain/ledger-head.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Server } from "../../platform/http/server.ts";
import { accountAddress } from "../../platform/stellar-address.ts";
import type { ChainContext } from "../context.ts";
import type { ChargeRecord, MandateRecord } from "../mandates/mandate.ts";
import { isoTime, mandateStatus } from "../mandates/shapes.ts";
import {
  pageOf,
  pageQuery,
  pageShape,
  positionIn,
  type PageQuery,
} from "../../platform/http/paging.ts";
import { allowanceNeed, allowanceNeedShape, readAllowance } from "../schedules/allowance.ts";
import { timeOf, type Schedule } from "../schedules/schedule.ts";
import { merchantShape } from "./checkout.ts";

const membershipShape = z.object({
  scheduleId: z.string().describe("The id that `cancel_recurring` takes."),
  jarId: z.string(),
  merchant: merchantShape.nullable(),
  amountRaw: z.string(),
  periodLedgers: z.int(),
  periodSeconds: z.int(),
  nextDueLedger: z.int(),
  nextChargeAt: isoTime.nullable().describe("An estimate, while it is being collected."),
  failures: z.int().describe("Attempts at the next charge that the wallet could not pay."),
  collecting: z.boolean().describe("If false, anyone else still can collect: offer to cancel."),
  mandate: z
    .object({ id: z.string(), status: mandateStatus, description: z.string().nullable() })
    .nullable()
    .describe("A schedule made directly on a jar has none until its first collection."),
  allowanceNeed: allowanceNeedShape.nullable().describe("Null unless it is being collected."),
});

const allowanceShape = z
  .object({ amountRaw: z.string(), expiresAt: isoTime.nullable() })
  .nullable()
  .describe("What the wallet's schedules share today. Null if the chain cannot be asked.");

const listShape = pageShape(membershipShape).extend({ allowance: allowanceShape });

const listing = { tags: ["Payers"], querystring: pageQuery, response: { 200: listShape } };

/** `server` must require a session. */
export function membershipRoute(server: Server, context: ChainContext): void {
  server.get(
    "/memberships",
    { schema: { summary: "List the schedules that your wallet pays, newest first", ...listing } },
    ({ session, query }) => listMemberships(context, session.wallet, query),
  );
}

/** Some wallets sign only transactions. They cannot sign in, and must still be able to cancel. */
export function publicMembershipRoute(server: Server, context: ChainContext): void {
  const schema = {
    summary: "List the schedules that any wallet pays, newest first",
    description: "Schedules are public on chain. Their mandates are not, so `mandate` is null.",
    params: z.object({ address: accountAddress }),
    ...listing,
  };
  server.get("/memberships/:address", { schema }, async ({ params, query }) => {
    const list = await listMemberships(context, params.address, query);
    return { ...list, data: list.data.map((membership) => ({ ...membership, mandate: null })) };
  });
}

async function listMemberships(
  context: ChainContext,
  wallet: string,
  page: PageQuery,
): Promise<z.infer<typeof listShape>> {
  const rows = await schedulesOf(context.db, wallet, page);
  const head = await ledgerHead(context.rpc).catch(() => null);
  const owners = rows.flatMap(({ jarOwner }) => jarOwner ?? []);
  const merchants = await context.profiles.find(context.db, "wallet", owners);
  const show = (row: PayerSchedule) =>
    showMembership(row, merchants.get(row.jarOwner ?? ""), context.clock(), head);
  return {
    ...pageOf(rows, page.limit, ({ id }) => id, show),
    allowance: head && (await allowanceOf(context, wallet, head).catch(() => null)),
  };
}

function showMembership(
  row: PayerSchedule,
  merchant: Profile | undefined,
  now: Date,
  head: LedgerHead | null,
): z.infer<typeof membershipShape> {
  const { mandateId, status, description } = row;
  // A retry, or a first collection, has no charge that says when.
  const nextChargeAt = row.collecting && head ? timeOf(row.collectFrom, head) : row.dueAt;
  return {
    scheduleId: String(row.id),
    jarId: row.jarId,
    merchant: merchant?.claimedAt ? merchant : null,
    amountRaw: String(row.amount),
    periodLedgers: row.periodLedgers,
    periodSeconds: row.periodSeconds,
    nextDueLedger: row.nextDueLedger,
    nextChargeAt: nextChargeAt?.toISOString() ?? null,
    failures: row.failures,
    collecting: row.collecting,
    mandate: mandateId !== null && status ? { id: mandateId, status, description } : null,
    allowanceNeed: row.collecting ? allowanceNeed(row, now) : null,
  };
}

async function allowanceOf(
  context: ChainContext,
  wallet: string,
  head: LedgerHead,
): Promise<z.infer<typeof allowanceShape>> {
  const { amount, expiresAt } = await readAllowance(context, wallet, head);
  return { amountRaw: String(amount), expiresAt: expiresAt?.toISOString() ?? null };
}

type Joined = Pick<
  MandateRecord,
  "status" | "description" | "maxCharges" | "chargesPaid" | "endsAt"
> &
  Pick<ChargeRecord, "mandateId" | "dueAt">;

type PayerSchedule = Schedule & Nullable<Joined>;

/** Each with its mandate and open charge. It returns the row past the page too. */
function schedulesOf(db: Db, wallet: string, page: PageQuery): Promise<PayerSchedule[]> {
  const before = positionIn(page);
  const query = db
    .selectFrom("schedules")
    .leftJoin("mandates", "mandates.scheduleId", "schedules.id")
    .leftJoin("charges", (join) =>
      join
        .onRef("charges.mandateId", "=", "mandates.id")
        .on("charges.status", "in", ["scheduled", "failed"]),
    )
    .selectAll("schedules")
    .select(["dueAt", "mandates.id as mandateId", "mandates.status", "description"])
    .select(["maxCharges", "chargesPaid", "endsAt"])
    .where("supporter", "=", wallet)
    .where("cancelled", "=", false)
    .orderBy("schedules.id", "desc")
    .limit(page.limit + 1);
  return (
    before === undefined ? query : query.where("schedules.id", "<", BigInt(before))
  ).execute();
}
