import { queryOptions } from "@tanstack/react-query";
import { BILLING_EVENT_TYPES } from "../../../src/client/billing-events.ts";
import { type Answer, answer, api } from "../../api/client.ts";
import { byOffset, PAGE_SIZE, type Rows } from "../../ui/paged.tsx";

type BillingEndpoint = Answer<"/v1/webhook_endpoints/{id}">;
export type Endpoint = Omit<BillingEndpoint, "previousSecretExpiresAt"> &
  Partial<BillingEndpoint> & { format?: "json" | "discord" };
export type Attempt = Answer<"/v1/webhook_endpoints/{id}/deliveries">["data"][number];
export type Outcome = Answer<"/v1/webhook_endpoints/{id}/ping", "post">;

/** Tips and billing have the same webhooks, under routes of different shapes. */
export interface Family {
  name: "Tips" | "Billing";
  events: readonly string[];
  defaultEvents: readonly string[];
  /** Whether a replaced secret can go on signing for a while. */
  canOverlap: boolean;
  list(): Promise<Endpoint[]>;
  add(
    url: string,
    events: readonly string[],
    format?: "discord",
  ): Promise<Endpoint & { secret: string }>;
  enable(id: string, enabled: boolean): Promise<unknown>;
  remove(id: string): Promise<unknown>;
  rotate(id: string, overlapSeconds: number): Promise<{ secret: string }>;
  ping(id: string): Promise<Outcome>;
  attempts(id: string, filter: { success?: string; cursor?: string }): Promise<Rows<Attempt>>;
  attempt(id: string, deliveryId: string): Promise<Attempt & { requestBody: string | null }>;
  resend(id: string, deliveryId: string): Promise<unknown>;
  resendFailed(id: string, since: string): Promise<{ resent: number }>;
}

const TIP_EVENTS = ["tip.received", "tip.received_other_token"] as const;
const TIPS = "/api/v1/webhooks";
const BILLING = "/v1/webhook_endpoints";
const all = { params: { query: { limit: 100 } } };
const at = (id: string) => ({ params: { path: { id } } });
const atAttempt = (id: string, deliveryId: string) => ({ params: { path: { id, deliveryId } } });

export const tips: Family = {
  name: "Tips",
  events: TIP_EVENTS,
  defaultEvents: ["tip.received"],
  canOverlap: false,
  list: async () => (await answer(api.GET(TIPS, all))).webhooks,
  async add(url, chosen, format) {
    const events = TIP_EVENTS.filter((type) => chosen.includes(type));
    return (await answer(api.POST(TIPS, { body: { url, events, format } }))).webhook;
  },
  enable: (id, enabled) => api.PATCH(`${TIPS}/{id}`, { ...at(id), body: { enabled } }),
  remove: (id) => api.DELETE(`${TIPS}/{id}`, at(id)),
  rotate: (id) => answer(api.POST(`${TIPS}/{id}/secret`, at(id))),
  ping: async (id) => (await answer(api.POST(`${TIPS}/{id}/ping`, at(id)))).delivery,
  async attempts(id, { success, cursor }) {
    const query = { success, limit: PAGE_SIZE, offset: Number(cursor ?? 0) };
    const call = api.GET(`${TIPS}/{id}/deliveries`, { params: { path: { id }, query } });
    return byOffset((await answer(call)).deliveries, cursor);
  },
  attempt: async (...ids) =>
    (await answer(api.GET(`${TIPS}/{id}/deliveries/{deliveryId}`, atAttempt(...ids)))).delivery,
  resend: (...ids) => api.POST(`${TIPS}/{id}/deliveries/{deliveryId}/resend`, atAttempt(...ids)),
  resendFailed: (id, since) =>
    answer(api.POST(`${TIPS}/{id}/deliveries/resend`, { ...at(id), body: { since } })),
};

export const billing: Family = {
  name: "Billing",
  events: BILLING_EVENT_TYPES,
  defaultEvents: BILLING_EVENT_TYPES,
  canOverlap: true,
  list: async () => (await answer(api.GET(BILLING, all))).data,
  add(url, chosen) {
    const events = BILLING_EVENT_TYPES.filter((type) => chosen.includes(type));
    return answer(api.POST(BILLING, { body: { url, events } }));
  },
  enable: (id, enabled) => api.PATCH(`${BILLING}/{id}`, { ...at(id), body: { enabled } }),
  remove: (id) => api.DELETE(`${BILLING}/{id}`, at(id)),
  rotate: (id, overlapSeconds) =>
    answer(api.POST(`${BILLING}/{id}/rotate_secret`, { ...at(id), body: { overlapSeconds } })),
  ping: (id) => answer(api.POST(`${BILLING}/{id}/ping`, at(id))),
  attempts(id, filter) {
    const params = { path: { id }, query: { ...filter, limit: PAGE_SIZE } };
    return answer(api.GET(`${BILLING}/{id}/deliveries`, { params }));
  },
  attempt: (...ids) =>
    answer(api.GET(`${BILLING}/{id}/deliveries/{deliveryId}`, atAttempt(...ids))),
  resend: (...ids) => api.POST(`${BILLING}/{id}/deliveries/{deliveryId}/resend`, atAttempt(...ids)),
  resendFailed: (id, since) =>
    answer(api.POST(`${BILLING}/{id}/deliveries/resend`, { ...at(id), body: { since } })),
};

export type Webhook = Endpoint & { family: Family };

async function listOf(family: Family): Promise<Webhook[]> {
  return (await family.list()).map((endpoint) => ({ ...endpoint, family }));
}

export const webhooksQuery = queryOptions({
  queryKey: ["webhooks"],
  queryFn: async () => (await Promise.all([tips, billing].map(listOf))).flat(),
});
