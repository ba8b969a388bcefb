import { z } from "zod";
import { rawAmount, timestamp } from "../../platform/http/fields.ts";
import { cursorField } from "../../platform/http/paging.ts";

/** Novatip's routes refuse an empty one. */
export const nonEmptyCursor = cursorField.refine((cursor) => cursor !== "", "must not be empty");

export const publicTipShape = z.object({
  id: z.string(),
  txHash: z.string(),
  fromAddress: z.string(),
  amount: rawAmount,
  message: z.string(),
  ledgerAt: timestamp,
});

export const ownTipShape = publicTipShape.extend({ messageHidden: z.boolean() });

export const totalsShape = z.object({
  totalTips: z.int(),
  totalAmountRaw: rawAmount,
  uniqueSupporters: z.int(),
  otherTokens: z
    .array(z.object({ token: z.string(), tipCount: z.int(), totalAmountRaw: rawAmount }))
    .describe("Tips in other tokens, which no other figure counts."),
});

export const dayShape = z.object({
  date: z.string().describe("A UTC day, as YYYY-MM-DD."),
  tipCount: z.int(),
  amountRaw: rawAmount,
});

export const supporterShape = z.object({
  fromAddress: z.string(),
  tipCount: z.int(),
  totalAmountRaw: rawAmount,
});

const payout = {
  totalEarnedRaw: rawAmount.describe("What the tips paid to the wallet."),
  heldRaw: rawAmount.describe("What they put in escrow for it instead, withdrawn since or not."),
};

export const collaboratorsShape = z.object({
  tipCount: z.int(),
  totalAmountRaw: rawAmount,
  unallocatedRaw: rawAmount.describe("The total, less every `totalEarnedRaw`."),
  feesRaw: rawAmount.describe("The part of `unallocatedRaw` that the contract took as its fee."),
  heldRaw: rawAmount.describe("The part of `unallocatedRaw` that went to escrow."),
  collaborators: z.array(
    z.object({
      to: z.string(),
      bps: z.int().describe("Today's share; 0 for a former collaborator."),
      sharePercent: z.string(),
      ...payout,
      address: z.string().describe("The same as `to`."),
      totalAmountRaw: rawAmount.describe("The same as `totalEarnedRaw`."),
    }),
  ),
  basis: z.object({
    mode: z.enum(["as-paid", "estimated", "mixed"]),
    sources: z
      .record(z.enum(["breakdown", "splits", "transfers", "estimate", "unknown"]), z.int())
      .describe("How many tips had their shares from each source."),
    splitsUpdatedAt: timestamp.describe("When the profile last changed."),
    impliedOwnerSplit: z.boolean().describe("No splits are set, so the creator has the whole."),
    note: z.string(),
  }),
});

export const earningsShape = z.object({
  ...payout,
  otherTokens: z.array(z.object({ token: z.string(), ...payout })),
  jars: z
    .array(z.object({ jarId: z.string(), token: z.string(), ...payout }))
    .describe("One row a jar and token: the main token first, then the largest earnings."),
});
