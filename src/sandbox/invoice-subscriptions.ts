import { z } from "zod";
import type { Api } from "./api.ts";
import { catchConfirmations, type Contacts } from "./contacts.ts";
import type { Inbox } from "./inbox.ts";

const RECEIVER = "invoices";
const MILESTONES = ["invoice_funded", "invoice_paid", "invoice_overdue"];
const TRIGGERS = [
  ...MILESTONES,
  ...["invoice_submitted", "invoice_due_soon", "invoice_defaulted", "invoice_disputed"],
];

const subscribed = z.object({
  subscription: z.object({ id: z.number(), webhook_secret: z.string().default("") }),
});

/** Subscribes a webhook, an inbox and a phone. */
export async function subscribeParty(
  session: Api,
  inbox: Inbox,
  { address, email, phone }: Contacts & { address: string },
): Promise<void> {
  const api = session.at("/api/invoices");
  async function subscribe(channel: string, destination: string, triggers: string[]) {
    const body = { stellar_address: address, channel, destination, triggers };
    return (await api.post("/subscribe", body, subscribed)).subscription;
  }

  const webhook = await subscribe("webhook", `${inbox.url}/webhooks/${RECEIVER}`, TRIGGERS);
  inbox.secrets.set(RECEIVER, webhook.webhook_secret);
  const [{ link, code }, sms] = await Promise.all([
    catchConfirmations(inbox),
    subscribe("sms", phone, ["invoice_paid"]),
    subscribe("email", email, MILESTONES),
  ]);
  await api.at(link).post("", {}, z.unknown());
  await api.post(`/subscriptions/${sms.id}/confirm`, { code }, z.unknown());
}
