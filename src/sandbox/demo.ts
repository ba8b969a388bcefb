import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "./api.ts";
import { JAR_ID, SLUG } from "./cast.ts";
import { InvoiceContract } from "./chain/invoice-contract.ts";
import { LEDGER_INTERVAL, LocalChain } from "./chain/local-chain.ts";
import { movableClock } from "./chain/movable-clock.ts";
import { TipSplitter } from "./chain/tip-splitter.ts";
import { addContacts } from "./contacts.ts";
import { addBillingWebhook, addTipWebhook, claim } from "./creator.ts";
import { HISTORY, writeHistory } from "./demo-history.ts";
import { someTip } from "./demo-tips.ts";
import type { Director } from "./director.ts";
import type { Inbox } from "./inbox.ts";
import { subscribeParty } from "./invoice-subscriptions.ts";
import { catchUp } from "./passing-time.ts";
import type { DemoStage, Network } from "./stage.ts";
import { quoted, show, verdict } from "./terminal.ts";

const CONTACTS = { email: "demo@example.com", phone: "+14155550100" };
const BIO = "Songs from a small room. A fifth of every tip goes to the drummer.";
const LEDGERS_BETWEEN_TIPS = 3;

/** Its clock stands where the creator's history begins. */
export function demoNetwork(): Required<Network> {
  const clock = movableClock();
  clock.advance(-HISTORY);
  const chain = new LocalChain({ clock });
  return { chain, splitter: new TipSplitter(chain), invoices: new InvoiceContract(chain) };
}

/** Sets up the creator and brings the clock to the present. Returns the API as that creator. */
export async function setUpDemo(stage: DemoStage, stopping: AbortSignal): Promise<Api> {
  const { api, chain, splitter, inbox, cast } = stage;
  const address = cast.creator.publicKey();
  const splits = [
    { to: address, bps: 8000 },
    { to: cast.collaborator, bps: 2000 },
  ];
  splitter.createJar({ jarId: JAR_ID, owner: address, splits });
  chain.closeLedger();
  const profile = { slug: SLUG, displayName: "Demo Creator", bio: BIO, splits };
  const creator = await claim(api, cast.creator, profile);
  writeHistory(stage);
  await catchUp(stage, stopping);

  // Only now, so that none of the history is sent anywhere.
  await addTipWebhook(creator, inbox, SLUG);
  await addBillingWebhook(creator, inbox);
  await addContacts(creator, inbox, CONTACTS);
  await subscribeParty(creator, inbox, { address, ...CONTACTS });
  return creator;
}

/** Plays one invoice, then closes ledgers and sends tips until `stopping`. */
export async function runDemo(director: Director, stopping: AbortSignal): Promise<void> {
  const { stage } = director;
  const { chain, cast } = stage;
  const creator = await setUpDemo(stage, stopping);
  if (stopping.aborted) return;
  console.log(welcome(stage, creator));
  showArrivals(stage.inbox);

  director.tip(someTip(cast));
  await director.playInvoice("paid", cast.creator.publicKey());
  for (let ledgers = 1; await sleeps(LEDGER_INTERVAL, stopping); ledgers++) {
    if (director.autoTips && ledgers % LEDGERS_BETWEEN_TIPS === 0) director.tip(someTip(cast));
    else chain.closeLedger();
  }
}

/** False if it was cut short. */
function sleeps(milliseconds: number, signal: AbortSignal): Promise<boolean> {
  return sleep(milliseconds, true, { signal }).catch(() => false);
}

function welcome({ api, inbox, rpcUrl, cast }: DemoStage, creator: Api): string {
  const { origin } = new URL(api.url);
  return `
Ledgerbell is following a local chain. Nothing here is real, and nothing is kept.

  Open     ${origin}/sandbox

  Tip page ${origin}/${SLUG}
  API      ${api.url}
  Inbox    ${inbox.url}
  Chain    ${rpcUrl}

Or call the API from another terminal, as the creator ${JAR_ID} or as the operator:

  TOKEN=${creator.token ?? ""}
  ADMIN_TOKEN=${cast.adminToken}
  curl -H "Authorization: Bearer $TOKEN" ${api.url}/analytics/totals
  curl -H "Authorization: Bearer $ADMIN_TOKEN" ${origin}/api/admin/deliveries/summary

To follow a real contract, set TIP_SPLITTER_CONTRACT_ID or NOTIFICATIONS_CONTRACT_ID.
Ctrl-C stops the sandbox.
`;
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
