import type { Postgres } from "../scripts/postgres.ts";
import { readSettings } from "../src/app/settings.ts";
import { openStorage } from "../src/app/storage.ts";
import { generateSecret } from "../src/delivery/channels/webhook/signature.ts";
import { createEndpoint } from "../src/delivery/endpoints/endpoints.ts";
import { TRIGGERS } from "../src/invoices/triggers/payload.ts";
import { DAY, later, unixSeconds } from "../src/platform/clock.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { InvoiceContract } from "../src/sandbox/chain/invoice-contract.ts";
import { invoiceToken } from "../src/sandbox/chain/invoice-token.ts";
import { compare, whole } from "./harness/compare.ts";
import { addCreators, slugOf, walletOf } from "./harness/creators.ts";
import { emptyDatabase, query, setStage, type Stage } from "./harness/stage.ts";
import { CREATORS, playTips } from "./harness/tips.ts";
import { secondsOf } from "./indexing.ts";
import { reminders } from "./invoice-reminders.ts";

const PAYERS = 4999;
const EVENTS_PER_LEDGER = 200;
/** More than a page of them, so that an invoice's events come in different pages. */
const INVOICES_AT_ONCE = 5000;

/** Both products have 100 subscribers with a webhook each, and so one delivery for each event. */
export async function invoices(postgres: Postgres, scale: number): Promise<void> {
  const count = 3 * Math.ceil(20_000 * scale);
  const stage = await setStage();
  const contractId = playInvoices(stage, count / 3);
  playTips(stage, count);

  const contender = (
    product: Environment,
    subscribe: (environment: Environment) => Promise<void>,
  ) => {
    return async (): Promise<number> => {
      const environment = {
        ...stage.environment,
        ...product,
        DATABASE_URL: await emptyDatabase(postgres),
      };
      await subscribe(environment);
      const seconds = await secondsOf("follower.ts", [], environment);
      const queued = await query(environment.DATABASE_URL, "select from deliveries");
      if (queued.length !== count) throw new Error(`Only ${queued.length} events were announced.`);
      return count / seconds;
    };
  };
  const tips = contender({}, (each) => addCreators(each, CREATORS, "http://127.0.0.1"));
  await compare(
    `Indexing ${whole(count)} invoice events from RPC`,
    contender(
      { NOTIFICATIONS_CONTRACT_ID: contractId, TIP_SPLITTER_CONTRACT_ID: "" },
      addFreelancers,
    ),
    [{ name: "map-shaped tips", run: tips, target: 0.5 }],
  );
  await stage.close();
  await reminders(postgres, stage.environment, Math.round(1_000_000 * scale));
}

/** Submits, funds and pays each invoice, and answers the contract's id. */
function playInvoices({ chain }: Stage, count: number): string {
  const contract = new InvoiceContract(chain);
  const token = invoiceToken();
  chain.deploy(token);
  const dueDate = unixSeconds(later(new Date(), 30 * DAY));
  const steps = [
    (n: number): unknown =>
      contract.submit({
        ...{
          freelancer: walletOf(slugOf(n % CREATORS)),
          payer: walletOf(`payer-${n % PAYERS}`),
        },
        ...{ token: token.contractId, amount: BigInt(1_000_000 * n), dueDate, discountRate: 300 },
      }),
    (n: number) => contract.fund(n, walletOf(`funder-${n % 47}`)),
    (n: number) => contract.pay(n),
  ];
  for (let first = 1; first <= count; first += INVOICES_AT_ONCE) {
    for (const step of steps) {
      for (let n = first; n < first + INVOICES_AT_ONCE && n <= count; n++) {
        step(n);
        if (n % EVENTS_PER_LEDGER === 0) chain.closeLedger();
      }
    }
  }
  chain.closeLedger();
  return contract.contractId;
}

async function addFreelancers(environment: Environment): Promise<void> {
  const storage = await openStorage(readSettings(environment));
  const { db, vault } = storage;
  for (let n = 0; n < CREATORS; n++) {
    await createEndpoint(
      db,
      {
        product: "invoices",
        recipient: walletOf(slugOf(n)),
        channel: "webhook",
        address: vault.seal(`http://127.0.0.1/${slugOf(n)}`),
        secret: vault.seal(generateSecret()),
        eventTypes: [...TRIGGERS],
      },
      { most: 1, now: new Date() },
    );
  }
  await storage.close();
}
