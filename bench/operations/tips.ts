import { Keypair } from "@stellar/stellar-sdk/base";
import { Signer } from "../../src/delivery/contacts/signer.ts";
import { unsubscribeUrl } from "../../src/delivery/contacts/unsubscribing.ts";
import { slugOf } from "../harness/creators.ts";
import type { Call, Routes, Site } from "./site.ts";

export const tipsRoutes: Routes = {
  "GET /api/admin/deliveries": () => ({ query: { status: "failed" } }),
  "POST /api/v1/auth/challenge": () => ({ body: { walletAddress: Keypair.random().publicKey() } }),
  "POST /api/v1/auth/verify": signedChallenge,
  "POST /api/v1/creators/claim": async (site, n) => ({
    token: await newSession(site),
    body: { slug: `claimed-${n}` },
  }),
  "PATCH /api/v1/creators/me": (_site, n) => ({ body: { bio: `Version ${n}` } }),
  "PATCH /api/v1/creators/me/splits": (_site, n) => ({
    body: { splits: [{ to: Keypair.random().publicKey(), bps: n + 1 }] },
  }),
  "PATCH /api/v1/creators/me/slug": (site, n) => ({
    token: site.sessionOf(slugOf(n + 1)),
    body: { slug: `renamed-${n}` },
  }),
  "PATCH /api/v1/creators/tips/{tipId}/message": (_site, n) => ({ body: { hidden: n % 2 === 0 } }),
  "POST /api/v1/notifications/read": () => ({ body: { all: true } }),
  "PATCH /api/v1/notifications/preferences": (_site, n) => ({ body: { smsEnabled: n % 2 === 0 } }),
  "POST /api/v1/api-keys": async (site) => ({
    token: await newSession(site),
    body: { name: "Shop" },
  }),
  "DELETE /api/v1/api-keys/{id}": async (site) => {
    await site.send("POST /api/v1/api-keys", { body: { name: "Shop" } });
    return { params: { id: await site.firstId("GET /api/v1/api-keys") } };
  },
  "GET /api/v1/unsubscribe": unsubscribeLink,
  "POST /api/v1/unsubscribe": unsubscribeLink,
  "POST /api/v1/webhooks": async (site) => ({
    token: await newSession(site),
    body: { url: site.receiverUrl },
  }),
  "PATCH /api/v1/webhooks/{id}": (_site, n) => ({ body: { enabled: n % 2 === 0 } }),
  "POST /api/v1/webhooks/{id}/secret": () => ({ body: {} }),
  "POST /api/v1/webhooks/{id}/ping": otherWebhook,
  "POST /api/v1/webhooks/{id}/deliveries/{deliveryId}/resend": async (site, n) => {
    const { token, params } = await otherWebhook(site, n);
    const deliveryId = await site.firstId("GET /api/v1/webhooks/{id}/deliveries", {
      token,
      params,
      query: { success: "false" },
    });
    return { token, params: { ...params, deliveryId } };
  },
  "POST /api/admin/deliveries/{id}/requeue": async (site) => ({
    params: {
      id: await site.firstId("GET /api/admin/deliveries", { query: { status: "failed" } }),
    },
    body: { operator: "me" },
  }),
  "POST /api/v1/webhooks/{id}/deliveries/resend": async (site, n) => ({
    ...(await otherWebhook(site, n)),
    body: { since: new Date(0).toISOString() },
  }),
  "DELETE /api/v1/webhooks/{id}": otherWebhook,
  "DELETE /api/v1/creators/me": (site, n) => ({ token: site.sessionOf(slugOf(99 - n)) }),
};

async function signedChallenge(site: Site): Promise<Call> {
  const wallet = Keypair.random();
  const walletAddress = wallet.publicKey();
  const { nonce } = await site.json<{ nonce: string }>("POST /api/v1/auth/challenge", {
    body: { walletAddress },
  });
  const signatureHex = Buffer.from(wallet.signMessage(nonce)).toString("hex");
  return { body: { walletAddress, signatureHex } };
}

async function newSession(site: Site): Promise<string> {
  const call = await signedChallenge(site);
  return (await site.json<{ jwt: string }>("POST /api/v1/auth/verify", call)).jwt;
}

/** Another creator's for each call, since one can be used up or has a budget. */
async function otherWebhook(site: Site, n: number): Promise<Call> {
  const token = site.sessionOf(slugOf(n + 1));
  return { token, params: { id: await site.firstId("GET /api/v1/webhooks", { token }) } };
}

function unsubscribeLink({ environment }: Site): Call {
  const who = { product: "tips", recipient: slugOf(0) };
  const link = unsubscribeUrl(new Signer(environment.JWT_SECRET ?? ""), "http://localhost", who);
  return { query: Object.fromEntries(new URL(link).searchParams) };
}
