import { z } from "zod";
import { DAY, SECOND } from "../../platform/clock.ts";
import { httpUrl } from "../../platform/config/values.ts";
import { choiceField, storableText } from "../../platform/http/fields.ts";

export const INTERVAL_SECONDS = {
  day: DAY / SECOND,
  week: (7 * DAY) / SECOND,
  month: (30 * DAY) / SECOND,
};

/** A Stellar asset's balances are 64-bit. */
const LARGEST_AMOUNT = 2n ** 63n - 1n;
/** About sixteen years. */
const LONGEST_PERIOD = 100_000_000;
const MOST_METADATA_KEYS = 50;

const AMOUNT_RULE = 'must be a whole number of base units, as text: "25000000" is 2.50';

const amountField = z
  .string(AMOUNT_RULE)
  .trim()
  .regex(/^\d{1,40}$/, AMOUNT_RULE)
  .transform(BigInt)
  .refine((amount) => amount > 0n && amount <= LARGEST_AMOUNT, `must be 1 to ${LARGEST_AMOUNT}`);

// A checkout page sends the payer there, so no other scheme may pass.
const returnUrl = storableText.trim().max(2048).pipe(httpUrl).nullish();

export const orderShape = z
  .object({
    amountRaw: amountField.describe("Each charge, in base units."),
    periodLedgers: z.int().min(1).max(LONGEST_PERIOD).nullish(),
    interval: choiceField(["day", "week", "month"])
      .nullish()
      .describe("`day`, `week` or `month` (30 days). With no period, the order is one-time."),
    maxCharges: z.int().min(1).max(1_000_000).nullish().describe("The first payment counts."),
    endsAt: z.iso
      .datetime({ offset: true, error: "must be a time such as 2030-01-31T00:00:00Z" })
      .transform((text) => new Date(text))
      .refine((time) => time.getUTCFullYear() <= 9999, "must be before the year 10000")
      .nullish(),
    description: storableText.trim().max(500).nullish().describe("The payer sees it."),
    metadata: z
      .record(storableText.min(1).max(40), storableText.max(500))
      .refine(
        (metadata) => Object.keys(metadata).length <= MOST_METADATA_KEYS,
        `must have at most ${MOST_METADATA_KEYS} keys`,
      )
      .nullish()
      .describe("Your own texts. The payer never sees them."),
    successUrl: returnUrl,
    cancelUrl: returnUrl,
  })
  .superRefine(({ periodLedgers, interval, maxCharges }, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: "custom", path: [field], message });
    if (periodLedgers && interval) refuse("interval", "cannot be given with periodLedgers");
    if (!maxCharges) return;
    if (periodLedgers ?? interval) {
      if (maxCharges === 1) refuse("maxCharges", "must be at least 2; for one, give no period");
    } else if (maxCharges > 1) refuse("maxCharges", "needs an interval or periodLedgers");
  });

export type Order = z.infer<typeof orderShape>;
