import { StrKey } from "@stellar/stellar-sdk/base";
import ms from "ms";
import { z } from "zod";

/** Timers overflow past this many milliseconds, and so do the database's integers. */
const LARGEST_INTEGER = 2 ** 31 - 1;

export const text = z.string({ error: "is required" });

export function integer(min: number, max = LARGEST_INTEGER): z.ZodType<number, string> {
  const error = `must be a whole number from ${min} to ${max}`;
  return text
    .regex(/^\d+$/, error)
    .transform(Number)
    .refine((value) => value >= min && value <= max, error);
}

export const days = integer(0, 36_500);

export const minutes = integer(1, 10_080);

export const flag = z.stringbool({ error: "must be true or false" });

export function oneOf<const Choice extends string>(
  ...choices: Choice[]
): z.ZodType<Choice, string> {
  return text.toLowerCase().pipe(z.enum(choices, `must be one of ${choices.join(", ")}`));
}

/** `90s`, `1 minute`, `7d`, or a bare number of milliseconds. */
export const duration = text
  .transform((value) => (value === "" ? Number.NaN : ms(value as ms.StringValue)))
  .pipe(z.number("must be a duration such as 30s, 5m or 7d").positive("must be longer than zero"));

export function listOf<Item>(item: z.ZodType<Item, string>): z.ZodType<Item[], string> {
  return text
    .transform((value) => value.split(",").map((part) => part.trim()))
    .transform((parts) => parts.filter((part) => part !== ""))
    .pipe(z.array(item).min(1, "must list at least one value"));
}

export const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

export const baseUrl = httpUrl.transform((url) => url.replace(/\/+$/, ""));

export const contractId = text
  .toUpperCase()
  .refine((id) => StrKey.isValidContract(id), "must be a contract id: 56 characters, from C");

export const key = text.regex(
  /^([0-9a-fA-F]{64}|[A-Za-z0-9+/]{43}=?)$/,
  "must be 32 bytes, as 64 hex characters or as base64 (try `openssl rand -hex 32`)",
);
