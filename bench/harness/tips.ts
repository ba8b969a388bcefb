import { slugOf, walletOf } from "./creators.ts";
import type { Stage } from "./stage.ts";

export const CREATORS = 100;
const SUPPORTERS = 5000;
const TIPS_PER_LEDGER = 200;
/** Running the contract is slow, so later tips repeat these in new transactions. */
const MOST_PLAYED = 60_000;

/** Every jar has a collaborator, and every supporter tips many creators. */
export function playTips({ chain, splitter }: Stage, count: number): void {
  for (let n = 0; n < CREATORS; n++) {
    const owner = walletOf(slugOf(n));
    const splits = [
      { to: owner, bps: 7000 },
      { to: walletOf(`collaborator-${n}`), bps: 3000 },
    ];
    splitter.createJar({ jarId: `@${slugOf(n)}`, owner, splits });
  }
  chain.closeLedger();
  const beforeTips = chain.history.lastEventId;
  const supporters = Array.from({ length: SUPPORTERS }, (_, n) => walletOf(`supporter-${n}`));
  for (let n = 0; n < Math.min(count, MOST_PLAYED); n++) {
    splitter.tip({
      // A stride that shares no factor with CREATORS keeps pairs from repeating.
      from: supporters[n % (SUPPORTERS - 1)] ?? "",
      jarId: `@${slugOf(n % CREATORS)}`,
      amount: BigInt(1_000_000 + ((n * 7919) % 500_000_000)),
      message: `Thank you for episode ${n}!`,
    });
    if ((n + 1) % TIPS_PER_LEDGER === 0) chain.closeLedger();
  }
  chain.closeLedger();

  const played = [...chain.history.eventsAfter(beforeTips)]
    .filter(({ contractId }) => contractId === splitter.contractId)
    .map(({ contractId, topic = [], value }) => ({ contractId, topic, value }));
  for (let n = MOST_PLAYED; n < count; n++) {
    chain.submit(played.slice(n % MOST_PLAYED, (n % MOST_PLAYED) + 1));
    if ((n + 1) % TIPS_PER_LEDGER === 0) chain.closeLedger();
  }
  chain.closeLedger();
}
