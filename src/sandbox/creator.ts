import { once } from "node:events";
import type { Keypair } from "@stellar/stellar-sdk";
import { z } from "zod";
import { Api } from "./api.ts";
import type { Split } from "./chain/splitter/shares.ts";
import type { Inbox, ListedMail } from "./inbox.ts";
import type { ReceivedText } from "./providers/twilio.ts";

export interface Profile {
  slug: string;
  displayName?: string;
  bio?: string;
  splits?: Split[];
}

export interface Contacts {
  email: string;
  phone: string;
}

const withSecret = z.object({ secret: z.string() });

/** Signs in, claims the slug and adds a webhook to the inbox. Answers the API as that creator. */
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
  const billing = new Api(new URL("/v1", creator.url).href, creator.token);
  const url = `${inbox.url}/webhooks/billing`;
  const { secret } = await billing.post("/webhook_endpoints", { url }, withSecret);
  inbox.secrets.set("billing", secret);
}

/** Gives a creator an address and a number, and confirms each by what reaches the inbox. */
export async function addContacts(creator: Api, inbox: Inbox, contacts: Contacts): Promise<void> {
  const [{ query, code }] = await Promise.all([
    catchConfirmations(inbox),
    creator.patch("/creators/me", contacts, z.unknown()),
  ]);
  await creator.get(`/creators/email/verify${query}`, z.unknown());
  await creator.post("/creators/phone/verify", { code }, z.unknown());
}

/** The query of the link in the next mail, and the code in the next text. */
export async function catchConfirmations(inbox: Inbox): Promise<{ query: string; code: string }> {
  const [[mail], [text]] = await Promise.all([
    once(inbox.arrivals, "mail") as Promise<[ListedMail]>,
    once(inbox.arrivals, "text") as Promise<[ReceivedText]>,
  ]);
  const [query = ""] = /\?token=\S+/.exec(mail.text) ?? [];
  const [code = ""] = /\d{6}/.exec(text.body) ?? [];
  return { query, code };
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
  return new Api(api.url, jwt);
}
