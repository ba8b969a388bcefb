import { z } from "zod";

const LONGEST_TYPED = 40;
/** `(0)` marks a digit that is dialled only from inside the country, as in +44 (0)20. */
const SEPARATORS = /\(0\)|[\s\p{Pd}\p{Cf}()./]/gu;

/** A number as people write it, with its country code, gives E.164. */
export const phoneNumber = z
  .string()
  .trim()
  .max(LONGEST_TYPED, { error: `must have at most ${LONGEST_TYPED} characters`, abort: true })
  .transform((typed) => typed.replace(SEPARATORS, "").replace(/^00/, "+"))
  .refine(
    (number) => /^\+[1-9]\d{6,14}$/.test(number),
    "must be a phone number with its country code, such as +14155550100",
  );
