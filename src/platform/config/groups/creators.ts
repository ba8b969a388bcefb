import { days } from "../values.ts";

export const creators = {
  CREATOR_SLUG_HOLD_DAYS: days
    .prefault("90")
    .describe("How long a slug that was given up is kept from others; 0 frees it at once."),
};
