import { z } from "zod";
import { rawAmount, storableText, timestamp } from "../platform/http/fields.ts";
import { partyAddress } from "../platform/stellar-address.ts";
import { SLUG } from "./cast.ts";
import { STORIES } from "./invoice-stories.ts";

const HOURS_IN_A_YEAR = 365 * 24;

export const state = z.object({ now: timestamp, ledger: z.int(), autoTips: z.boolean() });

const arrival = z.object({ to: z.string(), receivedAt: timestamp });

export const inbox = z.object({
  webhooks: z.array(
    arrival.extend({
      number: z.int(),
      id: z.string(),
      type: z.string(),
      verified: z.boolean(),
      body: z.record(z.string(), z.unknown()),
    }),
  ),
  mails: z.array(arrival.extend({ id: z.string(), subject: z.string(), text: z.string() })),
  texts: z.array(arrival.extend({ sid: z.string(), body: z.string() })),
});

export const tip = z.object({
  slug: z.string().trim().toLowerCase().max(64).default(SLUG),
  amountRaw: rawAmount,
  message: storableText.default(""),
});

export const invoice = z.object({
  story: z.enum(STORIES),
  freelancer: partyAddress.optional().describe("By default, the demo creator."),
});

export const time = z.object({ hours: z.int().min(1).max(HOURS_IN_A_YEAR) });

export const creator = z.object({
  token: z.string(),
  address: z.string(),
  secret: z.string().describe("The wallet's key."),
});
