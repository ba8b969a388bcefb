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
  splits?: Split[];
}

export interface Contacts {
  email: string;
  phone: string;
}

/** Signs in, claims the slug and adds a webhook to the inbox. Answers the API as that creator. */
export async function enrolCreator(
  { api, inbox }: { api: Api; inbox: Inbox },
  wallet: Keypair,
  profile: Profile,
): Promise<Api> {
  const creator = await signIn(api, wallet);
  await creator.post("/creators/claim", profile, z.unknown());
  const { webhook } = await creator.post(
    "/webhooks",
    { url: `${inbox.url}/webhooks/${profile.slug}` },
    z.object({ webhook: z.object({ secret: z.string() }) }),
  );
  inbox.secrets.set(profile.slug, webhook.secret);
  return creator;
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

async function signIn(api: Api, wallet: Keypair): Promise<Api> {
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
