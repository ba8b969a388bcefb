import { days, duration, flag, httpUrl, integer, listOf, minutes } from "../values.ts";

export const delivery = {
  DELIVERY_RETRY_SCHEDULE: listOf(duration)
    .prefault("1m,5m,15m,1h,3h,6h,12h")
    .describe("The waits between attempts. Each is stretched by up to a tenth, at random."),
  WEBHOOK_TIMEOUT_MS: integer(1, 120_000)
    .prefault("20000")
    .describe("The deadline of one attempt. One that a kill cuts off is repeated 25 s after it."),
  WEBHOOK_DELIVERY_CONCURRENCY: integer(1, 10_000)
    .prefault("4096")
    .describe("Requests in flight per process, and never over half of its open-file limit."),
  WEBHOOK_ENDPOINT_CONCURRENCY: integer(1, 10_000)
    .optional()
    .describe(
      "Requests in flight per endpoint, over all processes. Unset, it follows the endpoint's speed, up to 512.",
    ),
  WEBHOOK_MAX_BODY_SIZE: integer(0, 65_536)
    .prefault("1024")
    .describe("Bytes of each answer that are read and logged."),
  WEBHOOK_ALLOW_PRIVATE_HOSTS: flag
    .prefault("false")
    .describe("Allows `http:` and private addresses. Any user can then reach your network."),
  OUTBOUND_PROXY_URL: httpUrl
    .optional()
    .describe(
      "An HTTP proxy that all webhooks go through, for a fixed sending address: " +
        "`http://user:password@host:3128`. It must allow `CONNECT` to IP addresses.",
    ),
  MAX_WEBHOOKS_PER_CREATOR: integer(0).prefault("5").describe("0 lifts the limit."),
};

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
