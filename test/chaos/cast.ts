import { randomBytes } from "node:crypto";
import { StrKey } from "@stellar/stellar-sdk/base";
import { MINUTE } from "../../src/platform/clock.ts";
import { until } from "./wait.ts";
import type { World } from "./world.ts";

const CREATORS = 12;

export type Creator = Awaited<ReturnType<typeof addCreator>>;

export const newAddress = () => StrKey.encodeEd25519PublicKey(randomBytes(32));

/** Merchants all, with a tip webhook and a billing one. The last one's tip webhook is dead. */
export async function addCreators(world: World) {
  const slugs = Array.from({ length: CREATORS }, (_, n) => `creator-${n}`);
  const creators = await Promise.all(slugs.map((slug) => addCreator(world, slug)));
  creators.at(-1).tipEndpoint.outage = "fail";
  if (!(await followedTo(world, world.chain.openLedger, MINUTE))) {
    throw new Error("The jars were not indexed.");
  }
  return creators;
}

export function followedTo({ api }: World, ledger: number, patience: number) {
  const look = async () => (await api.expectOk("GET", "/health/indexer")).cursorLedger >= ledger;
  return until(look, patience);
}

async function addCreator({ api, splitter, receivers }: World, slug: string) {
  const session = await api.signIn();
  const { token, wallet } = session;
  const jarId = `@${slug}`;
  splitter.createJar({ jarId, owner: wallet.address });
  await api.expectOk("POST", "/creators/claim", { token, body: { slug } });
  const { apiKey } = await api.expectOk("POST", "/api-keys", { token, body: { name: "Shop" } });
  const billing = (method: string, path: string, more = {}) =>
    api.expectOk(method, `/v1${path}`, { root: true, token: apiKey.key, ...more });

  const [tipEndpoint, billingEndpoint] = [receivers.add(), receivers.add()];
  tipEndpoint.secret = (await api.addWebhook(session, tipEndpoint.url)).secret;
  const body = { url: billingEndpoint.url };
  billingEndpoint.secret = (await billing("POST", "/webhook_endpoints", { body })).secret;

  return {
    ...{ jarId, tipEndpoint, billingEndpoint, billing },
    /** Wallets that only this jar pays, so their balances are what its books must show. */
    payees: [wallet.address, newAddress(), newAddress()],
    analytics: (path: string) => api.expectOk("GET", `/analytics${path}`, { token }),
    /** Every item of a list under `/v1`. */
    async list(path: string) {
      const items = [];
      for (let after = ""; ;) {
        const { data, nextCursor } = await billing("GET", `${path}?limit=100${after}`);
        items.push(...data);
        if (nextCursor === null) return items;
        after = `&cursor=${nextCursor}`;
      }
    },
  };
}
