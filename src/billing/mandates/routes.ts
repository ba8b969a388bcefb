import { z } from "zod";
import { queryInteger, rawAmount, storableText } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import type { ChainContext } from "../chain-context.ts";
import { cancelMandate } from "./endings.ts";
import { openMandate } from "./open.ts";
import { orderShape } from "./order.ts";
import { findMandate, listCharges, listMandates, recurringIncome } from "./reads.ts";
import {
  chargeShape,
  chargeStatus,
  idField,
  mandateShape,
  mandateStatus,
  showCharge,
  showMandate,
} from "./shapes.ts";

const tags = ["Billing"];

const params = z.object({ id: idField });

const paging = {
  limit: queryInteger(1, 100, 20),
  cursor: idField.optional().describe("The `nextCursor` of the page before."),
};

const nextCursor = z.string().nullable();

const idempotency = z.object({
  "idempotency-key": storableText
    .min(1)
    .max(255)
    .optional()
    .describe("A repeat with the same key and body answers the first one's mandate."),
});

const incomeShape = z.object({
  activeMembers: z.int().describe("Wallets with an active mandate."),
  activeMandates: z.int(),
  monthlyAmountRaw: rawAmount.describe("What the active mandates charge in 30 days."),
});

/** `server` must require a merchant. */
export function mandateRoutes(server: Server, context: ChainContext): void {
  const { db, settings } = context;

  server.post(
    "/mandates",
    {
      schema: {
        summary: "Open a one-time order or a subscription",
        tags,
        headers: idempotency.loose(),
        body: orderShape,
        response: { 201: mandateShape },
      },
    },
    async ({ merchant, headers, body }, reply) => {
      const idempotencyKey = headers["idempotency-key"] ?? null;
      const request = { merchant: merchant.accountId, idempotencyKey };
      const mandate = await openMandate(context, request, body);
      return reply.status(201).send(showMandate(mandate, settings));
    },
  );

  server.get(
    "/mandates",
    {
      schema: {
        summary: "List your mandates, newest first",
        tags,
        querystring: z.object({ status: mandateStatus.optional(), ...paging }),
        response: { 200: z.object({ data: z.array(mandateShape), nextCursor }) },
      },
    },
    async ({ merchant, query }) => {
      const page = await listMandates(db, merchant.accountId, query);
      return { ...page, data: page.data.map((mandate) => showMandate(mandate, settings)) };
    },
  );

  server.get(
    "/mandates/:id",
    { schema: { summary: "Read a mandate", tags, params, response: { 200: mandateShape } } },
    async ({ merchant, params: { id } }) =>
      showMandate(await findMandate(db, id, merchant.accountId), settings),
  );

  server.post(
    "/mandates/:id/cancel",
    {
      schema: {
        summary: "Cancel a mandate",
        description: "Its schedule stays on chain until you or the payer call `cancel_recurring`.",
        tags,
        params,
        response: { 200: mandateShape },
      },
    },
    async ({ merchant, params: { id } }) =>
      showMandate(await cancelMandate(context, merchant.accountId, id), settings),
  );

  server.get(
    "/charges",
    {
      schema: {
        summary: "List your charges, newest first",
        tags,
        querystring: z.object({
          status: chargeStatus.optional(),
          mandateId: idField.optional(),
          ...paging,
        }),
        response: { 200: z.object({ data: z.array(chargeShape), nextCursor }) },
      },
    },
    async ({ merchant, query }) => {
      const page = await listCharges(db, merchant.accountId, query);
      return { ...page, data: page.data.map(showCharge) };
    },
  );

  server.get(
    "/analytics/members",
    {
      schema: {
        summary: "Count your active members, and what they pay a month",
        tags,
        response: { 200: incomeShape },
      },
    },
    ({ merchant }) => recurringIncome(db, merchant.accountId),
  );
}
