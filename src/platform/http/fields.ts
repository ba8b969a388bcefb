import { z } from "zod";

/** Use this for all text from a caller: PostgreSQL stores neither NUL nor half a surrogate pair. */
export const storableText = z
  .string()
  .refine(
    (text) => !text.includes("\0") && text.isWellFormed(),
    "must not hold a null character or a broken emoji",
  );

/** For what an existing client sends and we have no use for. Any other unknown field is refused. */
export const ignoredField = z.unknown().optional().describe("Accepted, and ignored.");

export const timestamp = z.codec(z.iso.datetime({ offset: true }), z.date(), {
  decode: (text) => new Date(text),
  encode: (time) => time.toISOString(),
});

/** Base units, as a decimal string: JSON numbers cannot hold an i128. */
export const rawAmount = z.codec(z.string().regex(/^-?\d{1,60}$/), z.bigint(), {
  decode: (text) => BigInt(text),
  encode: (amount) => amount.toString(),
});

export function queryInteger(min: number, max: number, fallback: number): z.ZodType<number> {
  return z.coerce.number().int().min(min).max(max).default(fallback);
}

export const queryOffset = queryInteger(0, 1_000_000, 0);

export const queryFlag = z.stringbool({ truthy: ["true"], falsy: ["false"] });

/** One of `choices`, in any letter case. */
export function choiceField<const Choice extends string>(
  choices: readonly Choice[],
): z.ZodType<Choice> {
  return z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(choices),
  );
}
