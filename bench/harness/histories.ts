import { createHash } from "node:crypto";
import { sql } from "kysely";
import { eventId } from "../../src/chain/chain-event.ts";
import { DAY } from "../../src/platform/clock.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import type { Db } from "../../src/platform/database/database.ts";
import { divideBySplits } from "../../src/payments/shares.ts";
import type { Payment } from "../../src/payments/payment.ts";
import { storePage } from "../../src/tips/consumer.ts";
import { walletOf } from "./creators.ts";
import { TIDY_UP, withStorage } from "./stage.ts";

const PAGE = 5000;
const TIPS_PER_SUPPORTER = 5;
const SPAN = 730 * DAY;

export interface History {
  slug: string;
  tips: number;
}

/**
 * Stores and announces the tips as the indexer would. Every history spans the last two years, so
 * a small one lies scattered among the rows of a large one.
 */
export async function addHistories(environment: Environment, histories: History[]): Promise<void> {
  await withStorage(environment, ({ db }) => storeTips(db, histories));
}

async function storeTips(db: Db, histories: History[]): Promise<void> {
  const now = new Date();
  const steps = Math.max(...histories.map(({ tips }) => tips));
  const tippers = histories.map((history, at) => tipper(history, { at, steps, now }));
  for (let first = 0; first < steps; first += PAGE) {
    const page = Array.from({ length: Math.min(PAGE, steps - first) }, (_, n) => first + n);
    const payments = page.flatMap((step) => tippers.flatMap((tipsAt) => tipsAt(step)));
    await db.transaction().execute((tx) => storePage(tx, { payments }, now));
  }
  for (const statement of TIDY_UP) await sql.raw(statement).execute(db);
}

function tipper(
  { slug, tips }: History,
  { at, steps, now }: { at: number; steps: number; now: Date },
): (step: number) => Payment[] {
  const [jarId, jarOwner] = [`@${slug}`, walletOf(slug)];
  const splits = [
    { to: jarOwner, bps: 7000 },
    { to: walletOf(`collaborator-of-${slug}`), bps: 3000 },
  ];
  const supporters = Math.ceil(tips / TIPS_PER_SUPPORTER);
  let made = 0;

  return (step) => {
    if (made * steps > step * tips) return [];
    const n = made++;
    const id = eventId(step + 1, at + 1, 0, 0);
    const event = {
      kind: "payment" as const,
      id,
      ledger: step + 1,
      closedAt: new Date(now.getTime() - SPAN * (1 - step / steps)),
      txHash: createHash("sha256").update(id).digest("hex"),
      jarId,
      from: walletOf(`supporter-${n % supporters}`),
      amount: BigInt(1_000_000 + ((n * 7919) % 500_000_000)),
      fee: 0n,
      message: `Thank you for episode ${n}!`,
    };
    const division = divideBySplits(event, splits);
    return [{ ...event, to: jarOwner, currentJarId: jarId, asset: "USDC", division }];
  };
}
