import { randomUUID } from "node:crypto";
import { MINUTE } from "../../src/platform/clock.ts";
import { address, i128, string } from "../../src/sandbox/chain/sc-values.ts";
import { newAddress, type Creator } from "./cast.ts";
import { seeded } from "./random.ts";
import { sleep, until } from "./wait.ts";
import { LEDGER_MS, type World } from "./world.ts";

const SUPPORTERS = 500;
const RICH = 10n ** 24n;
/** They never end, so the collector always has work that a fault can stall. */
const STANDING_SUBSCRIPTIONS = 3;

/** Supporters, payers and merchants at work, with money that really moves on the chain. */
export function startTraffic(world: World, creators: Creator[], pace) {
  const { chain, splitter, seed } = world;
  const token = splitter.tokenContract;
  const random = seeded(seed, "traffic");
  const supporters = Array.from({ length: SUPPORTERS }, richWallet);
  const mandates = [];
  const schedules: { id: bigint; maxCharges: number | null }[] = [];
  const checkouts: Promise<void>[] = [];
  const problems: string[] = [];
  let isWanted = true;
  let takesSubscribers = true;

  function richWallet() {
    const wallet = newAddress();
    token.mint(wallet, RICH);
    return wallet;
  }

  function tip(from: string, jarId: string, amount: bigint, message: string) {
    const args = [address(from), string(jarId), i128(amount), string(message)];
    chain.invoke(from, { contractId: splitter.contractId, name: "tip", args });
  }

  /** The first creators are the busiest. */
  const someCreator = () => creators[Math.floor(random.fraction() ** 1.3 * creators.length)];

  /** Some are past 2^53, where a float would lose stroops. */
  const someAmount = () =>
    BigInt(random.between(5_000_000, 900_000_000)) * (random.fraction() < 0.01 ? 10n ** 9n : 1n) +
    BigInt(random.between(0, 9));

  function changeSplits({ jarId, payees }: Creator) {
    const shares = [random.between(1, 4000), random.between(1, 4000)];
    shares.push(10_000 - shares[0] - shares[1]);
    splitter.updateSplits(
      jarId,
      payees.map((to, index) => ({ to, bps: shares[index] })),
    );
  }

  /** The request is repeated under its key until it is answered, as a merchant's server would. */
  async function openAndPay(creator: Creator, amount: bigint, terms) {
    const mandate = await creator.billing("POST", "/mandates", {
      headers: { "idempotency-key": randomUUID() },
      body: { amountRaw: String(amount), ...terms },
    });
    mandates.push(mandate);
    const { jarId, reference: message, periodLedgers } = mandate;
    const supporter = richWallet();
    tip(supporter, jarId, amount, message);
    if (periodLedgers === null) return;
    token.approve({ from: supporter, spender: splitter.contractId, amount: RICH });
    const { id } = splitter.createRecurring({ supporter, jarId, amount, periodLedgers, message });
    schedules.push({ id, maxCharges: mandate.maxCharges });
  }

  function checkout(terms = {}) {
    const paid = openAndPay(someCreator(), someAmount(), terms);
    checkouts.push(paid.catch((error) => void problems.push(error.message)));
  }

  const subscribe = (maxCharges?: number) =>
    checkout({ periodLedgers: random.between(14, 20), maxCharges });

  async function run() {
    for (let n = 0; n < STANDING_SUBSCRIPTIONS; n++) subscribe();
    for (let tips = 0; isWanted || tips < pace.tips; tips += pace.tipsPerLedger) {
      const nextLedger = sleep(LEDGER_MS);
      for (let n = 0; n < pace.tipsPerLedger; n++) {
        tip(random.pick(supporters), someCreator().jarId, someAmount(), `Tip ${tips + n}`);
      }
      if (random.fraction() < 0.2) changeSplits(someCreator());
      if (random.fraction() < 0.5) checkout();
      if (random.fraction() < 0.04 && takesSubscribers) subscribe(random.between(2, 4));
      await nextLedger;
    }
    await Promise.all(checkouts);
  }

  const running = run();
  return {
    mandates,
    problems,
    /**
     * Goes on until it has made all its tips. Meanwhile the collector is left with one subscription
     * that the faults have delayed: if it were ever to charge in a burst, it would now.
     */
    async finish() {
      takesSubscribers = false;
      await Promise.all(checkouts);
      const kept = schedules.find(({ maxCharges }) => maxCharges === null);
      for (const { id } of schedules) if (id !== kept.id) splitter.cancelRecurring(id);
      const { nextDueLedger, periodLedgers } = splitter.schedule(kept.id);
      const twoLater = nextDueLedger + 2 * periodLedgers;
      await until(() => splitter.schedule(kept.id).nextDueLedger >= twoLater, 2 * MINUTE);
      isWanted = false;
      await running;
      splitter.cancelRecurring(kept.id);
    },
  };
}
