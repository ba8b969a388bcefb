import { StrKey } from "@stellar/stellar-sdk/base";
import { duration, listOf, text } from "../platform/config/values.ts";

/** Whole units of a Stellar asset, read as base units. */
const amount = text
  .regex(/^\d{1,12}(\.\d{1,7})?$/, "must be an amount such as 0.50, with at most seven decimals")
  .transform((value) => {
    const [whole = "", fraction = ""] = value.split(".");
    return BigInt(whole + fraction.padEnd(7, "0"));
  });

export const billingSettings = {
  COLLECTOR_SECRET_KEY: text
    .refine(
      (key) => StrKey.isValidEd25519SecretSeed(key),
      "must be a Stellar secret key: 56 characters, from S",
    )
    .optional()
    .describe("An account that only pays network fees. Turns on collecting recurring charges."),
  COLLECT_MIN_PERIOD: duration
    .prefault("1d")
    .describe("The shortest period that is collected, and that a mandate may have."),
  COLLECT_MIN_AMOUNT: amount
    .prefault("0.50")
    .describe("The smallest amount that is collected, and that a recurring mandate may have."),
  COLLECT_MAX_FEE: amount
    .refine((fee) => fee >= 100n && fee <= 4_000_000_000n, "must be from 0.00001 to 400")
    .prefault("0.5")
    .describe("The most XLM that one transaction may cost."),
  COLLECT_DAILY_FEE_BUDGET: amount
    .prefault("50")
    .describe("The most XLM that the collector spends in any 24 hours."),
  CHARGE_RETRY_SCHEDULE: listOf(duration)
    .prefault("1h,6h,1d,3d")
    .describe("The waits between attempts at a charge that the payer's balance does not cover."),
};

declare module "../platform/config/settings.ts" {
  interface Settings extends ValuesOf<typeof billingSettings> {}
}
