import { z } from "zod";

/** From when to requeue. A date alone means its midnight in UTC. */
export const since = z
  .string()
  .trim()
  .pipe(
    z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
      error: "must be a date such as 2027-01-31, or a time such as 2027-01-31T09:30:00Z",
    }),
  )
  .transform((text) => new Date(text));
