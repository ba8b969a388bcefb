import { days, integer, minutes } from "../platform/config/values.ts";

export const tipsSettings = {
  CREATOR_SLUG_HOLD_DAYS: days
    .prefault("90")
    .describe("How long a slug that was given up is kept from others; 0 frees it at once."),
  CREATOR_SLUG_RENAME_COOLDOWN_DAYS: days
    .prefault("0")
    .describe("How long a creator waits between two renames."),
  PLACEHOLDER_CREATOR_RETENTION_DAYS: days
    .prefault("30")
    .describe("How long an empty account with no slug is kept after its last use; 0 keeps it."),
  PLACEHOLDER_CREATOR_PRUNE_BATCH_SIZE: integer(1, 100_000)
    .prefault("500")
    .describe("Placeholders looked at per delete."),
  PLACEHOLDER_CREATOR_PRUNE_INTERVAL_MINUTES: minutes
    .prefault("60")
    .describe("The wait after a pass over all placeholders."),
};

declare module "../platform/config/settings.ts" {
  interface Settings extends ValuesOf<typeof tipsSettings> {}
}
