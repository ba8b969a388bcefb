import { walletOf } from "../harness/creators.ts";
import type { Call, Routes, Site } from "./site.ts";

const PREFERENCES = "/api/invoices/preferences/{address}";

/** The `n`th call of each is about the address that the `n`th call of the first subscribed. */
export const invoicesRoutes: Routes = {
  "POST /api/invoices/subscribe": (site, n) => ({
    body: {
      stellar_address: addressOf(n),
      channel: "webhook",
      destination: site.receiverUrl,
      triggers: ["invoice_paid"],
    },
  }),
  "POST /api/invoices/test-webhook": idInBody,
  "GET /api/invoices/subscriptions/{id}/logs": idInPath,
  "POST /api/invoices/subscriptions/{id}/resume": idInPath,
  "POST /api/invoices/subscriptions/{id}/resend": idInPath,
  [`PUT ${PREFERENCES}`]: (_site, n) =>
    about(n, { enabledChannels: ["webhook"], frequency: "realtime" }),
  [`PATCH ${PREFERENCES}`]: (_site, n) => about(n, { frequency: "daily" }),
  [`POST ${PREFERENCES}/unsubscribe`]: (_site, n) => about(n),
  [`DELETE ${PREFERENCES}`]: (_site, n) => about(n),
  "DELETE /api/invoices/unsubscribe": idInBody,
  [`DELETE ${PREFERENCES}/data`]: (_site, n) => about(n),
};

function addressOf(n: number): string {
  return walletOf(`freelancer-${n}`);
}

function about(n: number, body?: object): Call {
  return { params: { address: addressOf(n) }, body };
}

async function idInPath(site: Site, n: number): Promise<Call> {
  return {
    params: { id: await site.firstId("GET /api/invoices/subscriptions/{address}", about(n)) },
  };
}

async function idInBody(site: Site, n: number): Promise<Call> {
  return { body: { id: Number((await idInPath(site, n)).params?.id) } };
}
