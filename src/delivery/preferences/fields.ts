import { IANAZone } from "luxon";
import { z } from "zod";
import { FREQUENCIES } from "./times.ts";

const hour = z.int().min(0).max(23);

const timezone = z
  .string()
  .trim()
  .max(64)
  .refine((name) => IANAZone.isValidZone(name), "must be a time zone, such as Europe/Lisbon");

export const quietHoursField = z.object({ startHour: hour, endHour: hour, timezone });

/** One of `choices`, in any letter case. */
export function choiceField<const Choice extends string>(
  choices: readonly Choice[],
): z.ZodType<Choice> {
  return z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(choices),
  );
}

export const frequencyField = choiceField(FREQUENCIES);
