import { days, integer, minutes } from "../values.ts";

export const retention = {
  WEBHOOK_DELIVERY_RETENTION_DAYS: days
    .prefault("30")
    .describe("How long successful deliveries and attempts are kept; 0 keeps them."),
  WEBHOOK_DELIVERY_FAILURE_RETENTION_DAYS: days
    .prefault("90")
    .describe("The same for failed ones, which can be sent again for as long as they are kept."),
  NOTIFICATION_RETENTION_DAYS: days
    .prefault("90")
    .describe("The same for events. One is also kept for as long as any delivery of it."),
  WEBHOOK_DELIVERY_PRUNE_BATCH_SIZE: integer(1, 100_000)
    .prefault("2000")
    .describe("Rows per delete."),
  WEBHOOK_DELIVERY_PRUNE_INTERVAL_MINUTES: minutes
    .prefault("60")
    .describe("The wait after a pass that left nothing to delete."),
};
