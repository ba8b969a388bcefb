import type { Keypair } from "@stellar/stellar-sdk";
import { z } from "zod";
import type { Api } from "./api.ts";
import type { Split } from "./chain/splitter/shares.ts";
import type { Inbox } from "./inbox.ts";

export interface Profile {
  slug: string;
  displayName?: string;
  bio?: string;
  splits?: Split[];
}

const withSecret = z.object({ secret: z.string() });

/** Signs in, claims the slug and adds a webhook to the inbox. Returns the API as that creator. */
export async function enrolCreator(
  { api, inbox }: { api: Api; inbox: Inbox },
  wallet: Keypair,
  profile: Profile,
): Promise<Api> {
  const creator = await claim(api, wallet, profile);
  await addTipWebhook(creator, inbox, profile.slug);
  return creator;
}

export async function claim(api: Api, wallet: Keypair, profile: Profile): Promise<Api> {
  const creator = await signIn(api, wallet);
  await creator.post("/creators/claim", profile, z.unknown());
  return creator;
}

export async function addTipWebhook(creator: Api, inbox: Inbox, name: string): Promise<void> {
  const url = `${inbox.url}/webhooks/${name}`;
  const { webhook } = await creator.post("/webhooks", { url }, z.object({ webhook: withSecret }));
  inbox.secrets.set(name, webhook.secret);
}

export async function addBillingWebhook(creator: Api, inbox: Inbox): Promise<void> {
  const billing = creator.at("/v1");
  const url = `${inbox.url}/webhooks/billing`;
  const { secret } = await billing.post("/webhook_endpoints", { url }, withSecret);
  inbox.secrets.set("billing", secret);
}

export async function signIn(api: Api, wallet: Keypair): Promise<Api> {
  const walletAddress = wallet.publicKey();
  const { message } = await api.post(
    "/auth/challenge",
    { walletAddress },
    z.object({ message: z.string() }),
  );
  const signatureHex = Buffer.from(wallet.signMessage(message)).toString("hex");
  const { jwt } = await api.post(
    "/auth/verify",
    { walletAddress, message, signatureHex },
    z.object({ jwt: z.string() }),
  );
  return api.at(api.url, jwt);
}
