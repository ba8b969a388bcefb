import type { Creator } from "../cast.ts";
import { differ, mismatches, sum, type ChainTip } from "../truth.ts";
import type { World } from "../world.ts";

/** What the API tells each creator, against the chain's events and the token's balances. */
export async function* books({ splitter }: World, creators: Creator[], tips: ChainTip[]) {
  const token = splitter.tokenContract;
  let fees = 0n;
  for (const { jarId, payees, analytics } of creators) {
    const own = tips.filter((tip) => tip.jarId === jarId);
    const total = sum(own.map(({ amount }) => amount));
    const supporters = new Set(own.map(({ from }) => from));

    const totals = await analytics("/totals");
    yield* differ(`${jarId}'s tips`, totals.totalTips, own.length);
    yield* differ(`${jarId}'s total`, totals.totalAmountRaw, total);
    yield* differ(`${jarId}'s supporters`, totals.uniqueSupporters, supporters.size);

    const { series } = await analytics("/timeseries");
    yield* differ(`${jarId}'s days`, sum(series.map(({ amountRaw }) => BigInt(amountRaw))), total);

    const { collaborators, feesRaw } = await analytics("/collaborators");
    fees += BigInt(feesRaw);
    for (const payee of payees) {
      const earned = collaborators.find(({ to }) => to === payee)?.totalEarnedRaw ?? 0;
      yield* differ(`${jarId}'s payments to ${payee}`, earned, token.balance(payee));
    }

    const rows = (await analytics("/export")).trim().split("\n").slice(1);
    yield* mismatches(
      `${jarId}'s export`,
      rows.map((row) => row.split(",", 4).join()),
      own.map(({ id, txHash, from, amount }) => [id, txHash, from, amount].join()),
    );
  }
  yield* differ("fees", fees, token.balance(splitter.admin));
}
