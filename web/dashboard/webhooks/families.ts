import { queryOptions } from "@tanstack/react-query";
import { BILLING_EVENT_TYPES } from "../../../src/client/billing-events.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import { byOffset, PAGE_SIZE, type Rows } from "../../ui/paged.tsx";

type BillingEndpoint = Answer<"/v1/webhook_endpoints/{id}">;
export type Endpoint = Omit<BillingEndpoint, "previousSecretExpiresAt"> &
  Partial<BillingEndpoint> & { format?: "json" | "discord" };
export type Attempt = Answer<"/v1/webhook_endpoints/{id}/deliveries">["data"][number];
export type Outcome = Answer<"/v1/webhook_endpoints/{id}/ping", "post">;
export type UndeliveredEvent = Answer<"/v1/webhook_endpoints/{id}/undelivered">["data"][number];

/** A webhook's page polls up to five routes, which together must stay within the rate limit. */
export const POLL_INTERVAL_MS = 4000;

interface Destination {
  url: string;
  events: readonly string[];
}

/** Tips and billing have the same webhooks, under routes of different shapes. */
export interface Family {
  name: "Tips" | "Billing";
  events: readonly string[];
  defaultEvents: readonly string[];
  /** Whether a replaced secret can go on signing for a while. */
  canOverlap: boolean;
  list(): Promise<Endpoint[]>;
  /** `key`, here and in `rotate`, makes the request safe to repeat. */
  add(
    webhook: Destination & { format?: "discord" },
    key: string,
  ): Promise<Endpoint & { secret: string }>;
  change(id: string, changes: Partial<Destination & { enabled: boolean }>): Promise<unknown>;
  remove(id: string): Promise<unknown>;
  rotate(id: string, overlapSeconds: number, key: string): Promise<{ secret: string }>;
  ping(id: string): Promise<Outcome>;
  attempts(id: string, filter: { success?: string; cursor?: string }): Promise<Rows<Attempt>>;
  attempt(id: string, deliveryId: string): Promise<Attempt & { requestBody: string | null }>;
  resend(id: string, deliveryId: string): Promise<unknown>;
  undelivered(id: string, cursor?: string): Promise<Rows<UndeliveredEvent>>;
  resendMissed(id: string, since?: string): Promise<{ resent: number }>;
}

const TIP_EVENTS = ["tip.received", "tip.received_other_token"] as const;
const TIPS = "/api/v1/webhooks";
const BILLING = "/v1/webhook_endpoints";
const all = { params: { query: { limit: 100 } } };
const at = (id: string) => ({ params: { path: { id } } });
const once = (key: string) => ({ header: { "idempotency-key": key } });
const pageAt = (id: string, cursor?: string) => ({
  params: { path: { id }, query: { cursor, limit: PAGE_SIZE } },
});
const among = <Type extends string>(all: readonly Type[], chosen?: readonly string[]) =>
  chosen && all.filter((type) => chosen.includes(type));
const atAttempt = (id: string, deliveryId: string) => ({ params: { path: { id, deliveryId } } });

export const tips: Family = {
  name: "Tips",
  events: TIP_EVENTS,
  defaultEvents: ["tip.received"],
  canOverlap: false,
  list: async () => (await answer(api.GET(TIPS, all))).webhooks,
  async add({ events, ...rest }, key) {
    const body = { ...rest, events: among(TIP_EVENTS, events) };
    return (await answer(api.POST(TIPS, { params: once(key), body }))).webhook;
  },
  change: (id, { events, ...rest }) =>
    api.PATCH(`${TIPS}/{id}`, { ...at(id), body: { ...rest, events: among(TIP_EVENTS, events) } }),
  remove: (id) => api.DELETE(`${TIPS}/{id}`, at(id)),
  rotate: (id, _overlap, key) =>
    answer(api.POST(`${TIPS}/{id}/secret`, { params: { path: { id }, ...once(key) } })),
  ping: async (id) => (await answer(api.POST(`${TIPS}/{id}/ping`, at(id)))).delivery,
  async attempts(id, { success, cursor }) {
    const query = { success, limit: PAGE_SIZE, offset: Number(cursor ?? 0) };
    const call = api.GET(`${TIPS}/{id}/deliveries`, { params: { path: { id }, query } });
    return byOffset((await answer(call)).deliveries, cursor);
  },
  attempt: async (...ids) =>
    (await answer(api.GET(`${TIPS}/{id}/deliveries/{deliveryId}`, atAttempt(...ids)))).delivery,
  resend: (...ids) => api.POST(`${TIPS}/{id}/deliveries/{deliveryId}/resend`, atAttempt(...ids)),
  undelivered: (...page) => answer(api.GET(`${TIPS}/{id}/undelivered`, pageAt(...page))),
  resendMissed: (id, since) =>
    answer(api.POST(`${TIPS}/{id}/deliveries/resend`, { ...at(id), body: { since } })),
};

export const billing: Family = {
  name: "Billing",
  events: BILLING_EVENT_TYPES,
  defaultEvents: BILLING_EVENT_TYPES,
  canOverlap: true,
  list: async () => (await answer(api.GET(BILLING, all))).data,
  add({ url, events }, key) {
    const body = { url, events: among(BILLING_EVENT_TYPES, events) };
    return answer(api.POST(BILLING, { params: once(key), body }));
  },
  change(id, { events, ...rest }) {
    const body = { ...rest, events: among(BILLING_EVENT_TYPES, events) };
    return api.PATCH(`${BILLING}/{id}`, { ...at(id), body });
  },
  remove: (id) => api.DELETE(`${BILLING}/{id}`, at(id)),
  rotate(id, overlapSeconds, key) {
    const params = { path: { id }, ...once(key) };
    return answer(api.POST(`${BILLING}/{id}/rotate_secret`, { params, body: { overlapSeconds } }));
  },
  ping: (id) => answer(api.POST(`${BILLING}/{id}/ping`, at(id))),
  attempts(id, filter) {
    const params = { path: { id }, query: { ...filter, limit: PAGE_SIZE } };
    return answer(api.GET(`${BILLING}/{id}/deliveries`, { params }));
  },
  attempt: (...ids) =>
    answer(api.GET(`${BILLING}/{id}/deliveries/{deliveryId}`, atAttempt(...ids))),
  resend: (...ids) => api.POST(`${BILLING}/{id}/deliveries/{deliveryId}/resend`, atAttempt(...ids)),
  undelivered: (...page) => answer(api.GET(`${BILLING}/{id}/undelivered`, pageAt(...page))),
  resendMissed: (id, since) =>
    answer(api.POST(`${BILLING}/{id}/deliveries/resend`, { ...at(id), body: { since } })),
};

export type Webhook = Endpoint & { family: Family };

async function listOf(family: Family): Promise<Webhook[]> {
  return (await family.list()).map((endpoint) => ({ ...endpoint, family }));
}

export const webhooksQuery = queryOptions({
  queryKey: ["webhooks"],
  queryFn: async () => (await Promise.all([tips, billing].map(listOf))).flat(),
  staleTime: 0,
  refetchInterval: 2 * POLL_INTERVAL_MS,
});
