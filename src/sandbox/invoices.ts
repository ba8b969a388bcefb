import { setTimeout as sleep } from "node:timers/promises";
import { Keypair } from "@stellar/stellar-sdk";
import { z } from "zod";
import { DAY, later, SECOND, unixSeconds } from "../platform/clock.ts";
import { Api } from "./api.ts";
import type { InvoiceContract } from "./chain/invoice-contract.ts";
import { invoiceToken } from "./chain/invoice-token.ts";
import type { LocalChain } from "./chain/local-chain.ts";
import { catchConfirmations, type Contacts } from "./creator.ts";
import type { Inbox } from "./inbox.ts";
import { show } from "./wording.ts";

const RECEIVER = "invoices";
const STEP = 5 * SECOND;
const USDC = 10_000_000n;
const MILESTONES = ["invoice_funded", "invoice_paid", "invoice_overdue"];
const TRIGGERS = [
  ...MILESTONES,
  ...["invoice_submitted", "invoice_due_soon", "invoice_defaulted", "invoice_disputed"],
];

const subscribed = z.object({
  subscription: z.object({ id: z.number(), webhook_secret: z.string().default("") }),
});

/** Subscribes a webhook, an inbox and a phone. Answers the invoice routes, as that address. */
export async function subscribeParty(
  session: Api,
  inbox: Inbox,
  { address, email, phone }: Contacts & { address: string },
): Promise<Api> {
  const api = new Api(new URL("/api/invoices", session.url).href, session.token);
  async function subscribe(channel: string, destination: string, triggers: string[]) {
    const body = { stellar_address: address, channel, destination, triggers };
    return (await api.post("/subscribe", body, subscribed)).subscription;
  }

  const webhook = await subscribe("webhook", `${inbox.url}/webhooks/${RECEIVER}`, TRIGGERS);
  inbox.secrets.set(RECEIVER, webhook.webhook_secret);
  const [{ query, code }, sms] = await Promise.all([
    catchConfirmations(inbox),
    subscribe("sms", phone, ["invoice_paid"]),
    subscribe("email", email, MILESTONES),
  ]);
  await api.get(`/confirm${query}`, z.unknown());
  await api.post(`/subscriptions/${sms.id}/confirm`, { code }, z.unknown());
  return api;
}

interface Cast {
  chain: LocalChain;
  invoices: InvoiceContract;
  freelancer: string;
}

/** Takes one invoice after another through its life, a step at a time, until `stopping`. */
export async function playInvoices(cast: Cast, stopping: AbortSignal): Promise<void> {
  for (const step of lives(cast)) {
    cast.chain.closeLedger();
    if (step) show("invoice", step);
    await sleep(STEP, undefined, { signal: stopping }).catch(() => undefined);
    if (stopping.aborted) return;
  }
}

/** Yields what each step did on chain, and nothing for a step that only lets time pass. */
function* lives({ chain, invoices, freelancer }: Cast): Generator<string | undefined> {
  const anybody = (): string => Keypair.random().publicKey();
  const [payer, funder, coFunder] = [anybody(), anybody(), anybody()];
  const token = invoiceToken();
  chain.deploy(token);
  function submit(usdc: bigint, dueIn: number): number {
    const dueDate = unixSeconds(later(chain.clock(), dueIn));
    const parties = { freelancer, payer, token: token.contractId };
    return invoices.submit({ ...parties, amount: usdc * USDC, dueDate, discountRate: 300 });
  }

  for (;;) {
    const paid = submit(1000n, 30 * DAY);
    yield `#${paid} is submitted, for 1,000 USDC`;
    invoices.fund(paid, funder, 400n * USDC);
    yield `#${paid} gets its first 400 USDC, which tells nobody`;
    invoices.fund(paid, coFunder);
    yield `#${paid} gets the rest, from a second funder`;
    invoices.pay(paid);
    yield `#${paid} is paid`;

    const late = submit(250n, 3 * STEP);
    invoices.fund(late, funder);
    yield `#${late} is submitted and funded, and is due in ${(3 * STEP) / SECOND} seconds`;
    for (let steps = 0; steps < 5; steps++) yield undefined;
    invoices.claimDefault(late, funder);
    yield `#${late} was not paid, so its funder claims default`;

    const disputed = submit(80n, 30 * DAY);
    yield `#${disputed} is submitted, for 80 USDC`;
    invoices.dispute(disputed);
    yield `#${disputed} is disputed by its payer`;
    invoices.resolveDispute(disputed, { upheld: true });
    yield `#${disputed} is cancelled by the ruling, which tells nobody`;
  }
}
