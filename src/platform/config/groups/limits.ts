import { z } from "zod";
import { duration, integer } from "../values.ts";

export const limits = {
  RATE_LIMIT_MAX: integer(1)
    .prefault("100")
    .describe("Requests per IP address and window, on routes with no limit of their own."),
  RATE_LIMIT_WINDOW: duration.prefault("1m").describe("The window of `RATE_LIMIT_MAX`."),
  AUTH_CHALLENGE_RATE_LIMIT: integer(1)
    .prefault("5")
    .describe("Sign-in challenges per IP address and minute."),
  AUTH_VERIFY_RATE_LIMIT: integer(1)
    .prefault("5")
    .describe("Sign-in attempts per IP address and minute."),
  QR_RATE_LIMIT: integer(1).prefault("10").describe("QR codes per IP address and minute."),
  RESOLVE_RATE_LIMIT: integer(1)
    .prefault("600")
    .describe("Calls of `/resolve` per IP address and minute."),
  PUBLIC_RECENT_RATE_LIMIT: integer(1)
    .prefault("600")
    .describe("Reads of a public feed per IP address and minute."),
  CSV_EXPORT_RATE_LIMIT: integer(1).prefault("5").describe("CSV exports per creator and minute."),
  EMAIL_VERIFICATION_RATE_LIMIT: integer(1)
    .prefault("5")
    .describe("Changes of email address or phone number per creator and minute."),
  BILLING_RATE_LIMIT: integer(1).prefault("1000").describe("Billing calls per account and minute."),
  UNPAID_MANDATES_PER_DAY: integer(1)
    .prefault("5000")
    .describe(
      "Unpaid mandates that one account may have opened in 24 hours. Each 1,000 bytes of texts count as one more.",
    ),
  REDIS_URL: z
    .url({ protocol: /^rediss?$/, error: "must be a redis:// or rediss:// URL" })
    .optional()
    .describe("Shares rate limits between processes. Without it, each counts by itself."),
};

/** The settings that give each of these budgets one size. */
export function everyLimitAt(requests: number): Record<string, string> {
  const budgets = Object.keys(limits).filter((name) => /RATE_LIMIT(_MAX)?$|_PER_DAY$/.test(name));
  return Object.fromEntries(budgets.map((name) => [name, String(requests)]));
}
