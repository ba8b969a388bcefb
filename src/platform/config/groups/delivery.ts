import { duration, flag, httpUrl, integer, listOf } from "../values.ts";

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
