import { z } from "zod";
import { ledgerHead } from "../../chain/transactions/records.ts";
import type { Db } from "../../platform/database/database.ts";
import { queryInteger } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import type { ChainContext } from "../chain-context.ts";
import { pageOf } from "../mandates/reads.ts";
import { isoTime, mandateStatus } from "../mandates/shapes.ts";
import { allowanceNeed, allowanceNeedShape, readAllowance } from "../schedules/allowance.ts";
import { merchantShape } from "./checkout.ts";

const membershipShape = z.object({
  scheduleId: z.string().describe("The id that `cancel_recurring` takes."),
  jarId: z.string(),
  merchant: merchantShape.nullable(),
  amountRaw: z.string(),
  periodLedgers: z.int(),
  periodSeconds: z.int(),
  nextDueLedger: z.int(),
  nextChargeAt: isoTime.nullable().describe("An estimate, for an active mandate."),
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

const querystring = z.object({
  limit: queryInteger(1, 100, 100),
  cursor: z
    .string()
    .regex(/^\d{1,39}$/, "must be the nextCursor of an earlier page")
    .transform(BigInt)
    .optional(),
});

/** `server` must require a session. */
export function membershipRoute(server: Server, context: ChainContext): void {
  server.get(
    "/memberships",
    {
      schema: {
        summary: "List the schedules that your wallet pays, newest first",
        tags: ["Payers"],
        querystring,
        response: {
          200: z.object({
            data: z.array(membershipShape),
            nextCursor: z.string().nullable(),
            allowance: allowanceShape,
          }),
        },
      },
    },
    async ({ session: { wallet }, query }) => {
      const page = pageOf(await schedulesOf(context.db, wallet, query), query.limit);
      return {
        data: page.data.map((row) => showMembership(row, context.clock())),
        nextCursor: page.nextCursor,
        allowance: await allowanceOf(context, wallet).catch(() => null),
      };
    },
  );
}

function schedulesOf(db: Db, wallet: string, { limit, cursor }: z.infer<typeof querystring>) {
  const query = db
    .selectFrom("schedules")
    .leftJoin("creators", "creators.wallet", "schedules.jarOwner")
    .leftJoin("mandates", "mandates.scheduleId", "schedules.id")
    .leftJoin("charges", (join) =>
      join
        .onRef("charges.mandateId", "=", "mandates.id")
        .on("charges.status", "in", ["scheduled", "failed"]),
    )
    .selectAll("schedules")
    .select(["slug", "displayName", "avatarUrl", "claimedAt", "dueAt"])
    .select(["mandates.id as mandateId", "mandates.status", "description"])
    .select(["maxCharges", "chargesPaid", "endsAt"])
    .where("supporter", "=", wallet)
    .where("cancelled", "=", false)
    .orderBy("schedules.id", "desc")
    .limit(limit + 1);
  return (cursor === undefined ? query : query.where("schedules.id", "<", cursor)).execute();
}

function showMembership(
  row: Awaited<ReturnType<typeof schedulesOf>>[number],
  now: Date,
): z.infer<typeof membershipShape> {
  const { slug, displayName, avatarUrl, mandateId, status, description } = row;
  return {
    scheduleId: String(row.id),
    jarId: row.jarId,
    merchant: slug !== null && row.claimedAt ? { slug, displayName, avatarUrl } : null,
    amountRaw: String(row.amount),
    periodLedgers: row.periodLedgers,
    periodSeconds: row.periodSeconds,
    nextDueLedger: row.nextDueLedger,
    nextChargeAt: row.dueAt?.toISOString() ?? null,
    collecting: row.collecting,
    mandate: mandateId !== null && status ? { id: mandateId, status, description } : null,
    allowanceNeed: row.collecting ? allowanceNeed(row, now) : null,
  };
}

async function allowanceOf(
  context: ChainContext,
  wallet: string,
): Promise<z.infer<typeof allowanceShape>> {
  const { amount, expiresAt } = await readAllowance(context, wallet, await ledgerHead(context.rpc));
  return { amountRaw: String(amount), expiresAt: expiresAt?.toISOString() ?? null };
}
