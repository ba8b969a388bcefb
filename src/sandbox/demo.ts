import { randomInt } from "node:crypto";
import { Keypair } from "@stellar/stellar-sdk";
import { formatAmount } from "../platform/amount.ts";
import { SECOND } from "../platform/clock.ts";
import type { Api } from "./api.ts";
import { InvoiceContract } from "./chain/invoice-contract.ts";
import { LocalChain } from "./chain/local-chain.ts";
import { TipSplitter } from "./chain/tip-splitter.ts";
import { addContacts, enrolCreator } from "./creator.ts";
import type { Inbox } from "./inbox.ts";
import { playInvoices, subscribeParty } from "./invoices.ts";
import type { Network, Stage } from "./stage.ts";
import { quoted, shortAddress, show, verdict } from "./wording.ts";

const SLUG = "demo";
const JAR_ID = `@${SLUG}`;
const CONTACTS = { email: "demo@example.com", phone: "+14155550100" };
/** About as often as Stellar closes a ledger. */
const TIP_INTERVAL = 5 * SECOND;
const DECIMALS = 7;
const AMOUNTS = [5_000_000n, 10_000_000n, 25_000_000n, 50_000_000n, 100_000_000n, 250_000_000n];
const MESSAGES = [
  "Great set tonight!",
  "For the next album",
  "Coffee is on me ☕",
  "That bass line, though",
  "Obrigado pela música",
  "Play it again",
];

export function demoNetwork(): Required<Network> {
  const chain = new LocalChain();
  return { chain, splitter: new TipSplitter(chain), invoices: new InvoiceContract(chain) };
}

/** Sets up a creator, then tips them and plays their invoices until `stopping`. */
export async function runDemo(
  stage: Stage & Required<Network>,
  stopping: AbortSignal,
): Promise<void> {
  const { chain, splitter, inbox } = stage;
  const wallet = Keypair.random();
  const splits = [
    { to: wallet.publicKey(), bps: 8000 },
    { to: Keypair.random().publicKey(), bps: 2000 },
  ];
  splitter.createJar({ jarId: JAR_ID, owner: wallet.publicKey(), splits });
  chain.closeLedger();
  const profile = { slug: SLUG, displayName: "Demo Creator", splits };
  const creator = await enrolCreator(stage, wallet, profile);
  await addContacts(creator, inbox, CONTACTS);
  const address = wallet.publicKey();
  const party = await subscribeParty(creator, inbox, { address, ...CONTACTS });
  if (stopping.aborted) return;

  console.log(welcome(stage, party, address));
  showArrivals(inbox);
  const supporters = Array.from({ length: 8 }, () => Keypair.random().publicKey());
  sendTip(stage, pick(supporters));
  const tipping = setInterval(() => sendTip(stage, pick(supporters)), TIP_INTERVAL);
  await playInvoices({ ...stage, freelancer: address }, stopping);
  clearInterval(tipping);
}

function welcome({ api, inbox, rpcUrl }: Stage, party: Api, address: string): string {
  return `
Ledgerbell is following a local chain. Nothing here is real, and nothing is kept.

  API      ${api.url}
  Inbox    ${inbox.url}
  Chain    ${rpcUrl}
  Creator  ${JAR_ID}, who gives 20% of each tip to a collaborator, and also sends invoices

In another terminal, read the creator's books and invoice subscriptions, and all that arrived:

  TOKEN=${party.token ?? ""}
  curl -H "Authorization: Bearer $TOKEN" ${api.url}/analytics/totals
  curl -H "Authorization: Bearer $TOKEN" ${party.url}/subscriptions/${address}
  curl ${inbox.url}

To follow a real contract, set TIP_SPLITTER_CONTRACT_ID or NOTIFICATIONS_CONTRACT_ID.
Ctrl-C stops the sandbox.
`;
}

function sendTip({ chain, splitter }: Network, from: string): void {
  const amount = pick(AMOUNTS);
  const message = pick(MESSAGES);
  splitter.tip({ from, jarId: JAR_ID, amount, message });
  chain.closeLedger();
  const usdc = formatAmount(amount, DECIMALS);
  show("tip", `${usdc} USDC from ${shortAddress(from)} to ${JAR_ID}: ${quoted(message)}`);
}

function showArrivals({ arrivals }: Inbox): void {
  arrivals.on("webhook", (webhook) => {
    show("webhook", `${quoted(webhook.type)} reached the inbox, ${verdict(webhook)}`);
  });
  arrivals.on("mail", ({ subject, to, url }) => {
    show("mail", `${quoted(subject)} to ${quoted(to)}: ${url}`);
  });
  arrivals.on("text", ({ body, to }) => show("text", `${quoted(body)} to ${to}`));
}

function pick<Item>(items: Item[]): Item {
  return items[randomInt(items.length)] as Item;
}
