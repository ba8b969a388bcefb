import { IANAZone } from "luxon";
import { z } from "zod";
import { choiceField } from "../../platform/http/fields.ts";
import { FREQUENCIES } from "./times.ts";

const hour = z.int().min(0).max(23);

const timezone = z
  .string()
  .trim()
  .max(64)
  .refine((name) => IANAZone.isValidZone(name), "must be a time zone, such as Europe/Lisbon");

export const quietHoursField = z.object({ startHour: hour, endHour: hour, timezone });

export const frequencyField = choiceField(FREQUENCIES);
