import { once } from "node:events";
import { z } from "zod";
import type { Api } from "./api.ts";
import type { Inbox, ListedMail } from "./inbox.ts";
import type { ReceivedText } from "./providers/twilio.ts";

export interface Contacts {
  email: string;
  phone: string;
}

/** Gives a creator an address and a number, and confirms each by what reaches the inbox. */
export async function addContacts(creator: Api, inbox: Inbox, contacts: Contacts): Promise<void> {
  const [{ link, code }] = await Promise.all([
    catchConfirmations(inbox),
    creator.patch("/creators/me", contacts, z.unknown()),
  ]);
  await creator.at(link).post("", {}, z.unknown());
  await creator.post("/creators/phone/verify", { code }, z.unknown());
}

/** The link in the next mail, and the code in the next text. */
export async function catchConfirmations(inbox: Inbox): Promise<{ link: string; code: string }> {
  const [[mail], [text]] = await Promise.all([
    once(inbox.arrivals, "mail") as Promise<[ListedMail]>,
    once(inbox.arrivals, "text") as Promise<[ReceivedText]>,
  ]);
  const [link = ""] = /\S+\?token=\S+/.exec(mail.text) ?? [];
  const [code = ""] = /\d{6}/.exec(text.body) ?? [];
  return { link, code };
}
