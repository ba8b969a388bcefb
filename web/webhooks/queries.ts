import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";
import { PAGE_SIZE } from "../ui/paged.tsx";

export const ENDPOINTS = "/v1/webhook_endpoints";
export const ENDPOINT = "/v1/webhook_endpoints/{id}";

export type Webhook = Answer<typeof ENDPOINT>;
export type Attempt = Answer<`${typeof ENDPOINT}/deliveries`>["data"][number];
export type Outcome = Answer<`${typeof ENDPOINT}/ping`, "post">;
export type UndeliveredEvent = Answer<`${typeof ENDPOINT}/undelivered`>["data"][number];
export type EventType = Answer<"/v1/event_types">["data"][number];

/** A webhook's page polls up to four routes, which together must stay within the rate limit. */
export const POLL_INTERVAL_MS = 4000;

export const at = (id: string) => ({ params: { path: { id } } });

export const pageAt = <Query extends object>(id: string, query: Query) => ({
  params: { path: { id }, query: { ...query, limit: PAGE_SIZE } },
});

/** Makes a request that creates a secret safe to repeat. */
export const once = (key: string) => ({ header: { "idempotency-key": key } });

export const webhooksQuery = queryOptions({
  queryKey: ["webhooks"],
  async queryFn() {
    const webhooks: Webhook[] = [];
    let cursor: string | undefined;
    do {
      const page = await answer(api.GET(ENDPOINTS, { params: { query: { cursor, limit: 100 } } }));
      webhooks.push(...page.data);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return webhooks;
  },
  staleTime: 0,
  refetchInterval: 2 * POLL_INTERVAL_MS,
});

export const eventTypesQuery = queryOptions({
  queryKey: ["event types"],
  queryFn: async () => (await answer(api.GET("/v1/event_types"))).data,
  staleTime: Infinity,
});
