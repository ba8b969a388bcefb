import { z } from "zod";
import { accountOf } from "../../accounts/callers.ts";
import { choiceField, rawAmount, storableText } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import type { ChainContext } from "../context.ts";
import { pageOf, pageQuery, pageShape } from "../../platform/http/paging.ts";
import { cancelMandate } from "./endings.ts";
import type { MandateRecord } from "./mandate.ts";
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

/** `server` must require an account. */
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
    async (request, reply) => {
      const { headers, body } = request;
      const idempotencyKey = headers["idempotency-key"] ?? null;
      const opener = { merchant: accountOf(request).accountId, idempotencyKey };
      const mandate = await openMandate(context, opener, body);
      return reply.status(201).send(showMandate(mandate, settings));
    },
  );

  server.get(
    "/mandates",
    {
      schema: {
        summary: "List your mandates, newest first",
        tags,
        querystring: pageQuery.extend({ status: choiceField(mandateStatus.options).optional() }),
        response: { 200: pageShape(mandateShape) },
      },
    },
    async (request) => {
      const { query } = request;
      const mandates = await listMandates(db, accountOf(request).accountId, query);
      const show = (mandate: MandateRecord) => showMandate(mandate, settings);
      return pageOf(mandates, query.limit, ({ seq }) => seq, show);
    },
  );

  server.get(
    "/mandates/:id",
    { schema: { summary: "Read a mandate", tags, params, response: { 200: mandateShape } } },
    async (request) =>
      showMandate(await findMandate(db, request.params.id, accountOf(request).accountId), settings),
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
    async (request) =>
      showMandate(
        await cancelMandate(context, accountOf(request).accountId, request.params.id),
        settings,
      ),
  );

  server.get(
    "/charges",
    {
      schema: {
        summary: "List your charges, newest first",
        tags,
        querystring: pageQuery.extend({
          status: choiceField(chargeStatus.options).optional(),
          mandateId: idField.optional(),
        }),
        response: { 200: pageShape(chargeShape) },
      },
    },
    async (request) => {
      const { query } = request;
      const charges = await listCharges(db, accountOf(request).accountId, query);
      return pageOf(charges, query.limit, ({ seq }) => seq, showCharge);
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
    (request) => recurringIncome(db, accountOf(request).accountId),
  );
}
