import { randomUUID } from "node:crypto";
import { publish } from "../../src/delivery/events.ts";
import { startApp } from "../support/app.ts";

const MANDATE = {
  id: "m",
  status: "pending",
  jarId: "@shop",
  payer: null,
  amountRaw: "1",
  periodLedgers: null,
  periodSeconds: null,
  maxCharges: null,
  endsAt: null,
  allowanceExpiresAt: null,
  description: "Café ☕",
  metadata: {},
  reference: "r",
  checkoutUrl: "",
  scheduleId: null,
};

const CHARGE = {
  id: "c",
  mandateId: "m",
  status: "succeeded",
  payer: null,
  amountRaw: "1",
  attempts: 1,
  dueAt: null,
  txSignature: "0",
  failureCode: null,
};

/** Its sessions outlast a clock that is moved by months. */
export const startEdge = (settings = {}) => startApp({ JWT_EXPIRES_IN: "1y", ...settings });

/** An account with an API key. `call` and `ok` use that key, on a path under /v1. */
export async function newMerchant(app, account?) {
  account ??= await app.signIn();
  const { token } = account;
  const { apiKey } = await app.expectOk("POST", "/api-keys", { token, body: { name: "shop" } });
  const options = (body) => ({ root: true, token: apiKey.key, body });
  const call = (method, path, body?) => app.request(method, `/v1${path}`, options(body));
  const ok = (method, path, body?) => app.expectOk(method, `/v1${path}`, options(body));

  return {
    ...account,
    apiKey,
    call,
    ok,
    addEndpoint: (url, more = {}) => ok("POST", "/webhook_endpoints", { url, ...more }),
    eventIds: async (query = "") => (await ok("GET", `/events?${query}`)).data.map(({ id }) => id),

    /** Publishes an event of each type, and answers them. */
    announce: (...types) =>
      app.db.transaction().execute((tx) => announceIn(tx, app, account, types)),
  };
}

export async function announceIn(tx, app, { id: recipient }, types) {
  const createdAt = app.clock().toISOString();
  const events = types.map((type, index) => ({
    id: `evt_${randomUUID()}`,
    type,
    createdAt,
    sequence: index + 1,
    data: type.startsWith("mandate.") ? { ...MANDATE, createdAt } : CHARGE,
  }));
  const rows = events.map((event) => ({ ...event, recipient, payload: JSON.stringify(event) }));
  await publish(tx, "billing", rows, app.clock());
  return events;
}

export const refusalOf = ({ status, body }) => [status, body.error?.code];
