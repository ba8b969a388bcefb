import { slugOf } from "../harness/creators.ts";
import type { Call, Routes, Site } from "./site.ts";

const ENDPOINT = "/v1/webhook_endpoints/{id}";
const order = { body: { amountRaw: "25000000" } };

export const billingRoutes: Routes = {
  "POST /v1/webhook_endpoints": (site, n) => ({
    token: site.sessionOf(slugOf(n + 1)),
    body: { url: site.receiverUrl },
  }),
  [`GET ${ENDPOINT}`]: endpoint,
  [`PATCH ${ENDPOINT}`]: (site, n) => endpoint(site, n, { enabled: true }),
  [`POST ${ENDPOINT}/rotate_secret`]: (site, n) => endpoint(site, n, {}),
  [`POST ${ENDPOINT}/ping`]: endpoint,
  [`GET ${ENDPOINT}/deliveries`]: endpoint,
  [`GET ${ENDPOINT}/deliveries/{deliveryId}`]: async (site, n) => {
    const call = await endpoint(site, n);
    const deliveryId = await site.firstId(`GET ${ENDPOINT}/deliveries`, call);
    return { ...call, params: { ...call.params, deliveryId } };
  },
  [`POST ${ENDPOINT}/deliveries/resend`]: (site, n) => endpoint(site, n, { since: new Date(0) }),
  [`DELETE ${ENDPOINT}`]: endpoint,
  "POST /v1/mandates": () => order,
  "GET /v1/mandates/{id}": newMandate,
  "GET /v1/checkout/{id}": newMandate,
  "POST /v1/mandates/{id}/cancel": newMandate,
  "GET /v1/events/{id}": async (site) => ({ params: { id: await site.firstId("GET /v1/events") } }),
};

/** The one that the `n`th call of the first route made. */
async function endpoint(site: Site, n: number, body?: object): Promise<Call> {
  const token = site.sessionOf(slugOf(n + 1));
  const id = await site.firstId("GET /v1/webhook_endpoints", { token });
  return { token, params: { id }, body };
}

async function newMandate(site: Site): Promise<Call> {
  const { id } = await site.json<{ id: string }>("POST /v1/mandates", order);
  return { params: { id } };
}
