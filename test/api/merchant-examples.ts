/** Gives a creator one of everything that a merchant has. Their endpoint is at `url`. */
export async function equipMerchant(app, { token }, url) {
  const call = (method, path, body?) => app.expectOk(method, path, { root: true, token, body });
  const { apiKey } = await call("POST", "/api/v1/api-keys", { name: "A shop" });
  const endpoint = await call("POST", "/v1/webhook_endpoints", { url });
  await call("POST", "/v1/mandates", { amountRaw: "10000000" });
  await app.deliver();
  const [event] = (await call("GET", "/v1/events")).data;
  const [attempt] = (await call("GET", `/v1/webhook_endpoints/${endpoint.id}/deliveries`)).data;
  const secrets = [apiKey.id, apiKey.key, endpoint.id, endpoint.secret, event.id];
  return { apiKey, endpoint, event, attempt, secrets };
}

const noInput = () => ({});
const ofEndpoint =
  (body?) =>
  ({ merchant }) => ({ params: { id: merchant.endpoint.id }, body });
const ofAttempt = ({ merchant: { endpoint, attempt } }) => ({
  params: { id: endpoint.id, deliveryId: attempt.id },
});

export const merchantExamples = {
  "POST /api/v1/api-keys": () => ({ body: { name: "A key" } }),
  "GET /api/v1/api-keys": noInput,
  "DELETE /api/v1/api-keys/:id": ({ merchant }) => ({ params: { id: merchant.apiKey.id } }),

  "POST /v1/webhook_endpoints": ({ merchant }) => ({
    body: { url: merchant.endpoint.url, events: ["charge.failed"] },
  }),
  "GET /v1/webhook_endpoints": noInput,
  "GET /v1/webhook_endpoints/:id": ofEndpoint(),
  "PATCH /v1/webhook_endpoints/:id": ofEndpoint({ enabled: false, events: ["charge.failed"] }),
  "DELETE /v1/webhook_endpoints/:id": ofEndpoint(),
  "POST /v1/webhook_endpoints/:id/rotate_secret": ofEndpoint({ overlapSeconds: 60 }),
  "POST /v1/webhook_endpoints/:id/ping": ofEndpoint(),
  "POST /v1/webhook_endpoints/:id/skip": ofEndpoint(),
  "GET /v1/webhook_endpoints/:id/deliveries": ofEndpoint(),
  "GET /v1/webhook_endpoints/:id/undelivered": ofEndpoint(),
  "POST /v1/webhook_endpoints/:id/deliveries/resend": ofEndpoint({ since: "2020-01-01" }),
  "GET /v1/webhook_endpoints/:id/deliveries/:deliveryId": ofAttempt,
  "POST /v1/webhook_endpoints/:id/deliveries/:deliveryId/resend": ofAttempt,

  "GET /v1/event_types": noInput,
  "GET /v1/events": noInput,
  "GET /v1/events/:id": ({ merchant }) => ({ params: { id: merchant.event.id } }),
  "POST /v1/events/:id/resend": ({ merchant: { event, endpoint } }) => ({
    params: { id: event.id },
    body: { endpointId: endpoint.id },
  }),
};
