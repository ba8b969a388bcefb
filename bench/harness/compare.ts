export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const NAME_WIDTH = 36;

/** Runs once, and returns how many things it did a second. */
export type Contender = () => Promise<number>;

export interface Rival {
  name: string;
  run: Contender;
  /** The least ratio of our rate to this one's that we aim for. */
  target?: number;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(Math.floor(sorted.length * share), sorted.length - 1)] ?? Number.NaN;
}

/**
 * Prints and returns the median rates, ours first. Contenders take turns within each round, so
 * that a slow minute of the machine hits them all.
 */
export async function compare(title: string, ours: Contender, rivals: Rival[]): Promise<number[]> {
  const contenders: Rival[] = [{ name: "Ledgerbell", run: ours }, ...rivals];
  const entries = contenders.map((entry) => ({
    ...entry,
    rates: new Array<number>(),
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { run, rates } of entries) rates.push(await run());
  }

  console.log(`\n${title}`);
  const ourRate = median(entries[0]?.rates ?? []);
  for (const [index, { name, rates, target }] of entries.entries()) {
    const ratio = ourRate / median(rates);
    const aim = target && `, target ${target}: ${verdict(ratio >= target)}`;
    const cells = [
      name.padEnd(NAME_WIDTH),
      `${whole(median(rates))}/s`.padStart(10),
      `(${rates.map(whole).join(" ")})`,
      index === 0 ? "" : `ours is ${ratio.toFixed(2)} times this${aim ?? ""}`,
    ];
    console.log(`  ${cells.join("  ")}`);
  }
  return entries.map(({ rates }) => median(rates));
}

export async function eachRound<Result>(run: () => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < ROUNDS) results.push(await run());
  return results;
}

/** Prints the median of a cost, each round's figure, and whether it keeps within `most`. */
export function report(name: string, costs: number[], unit: string, most?: number): void {
  const show = (cost: number): string => (cost < 100 ? cost.toPrecision(3) : whole(cost));
  const cells = [
    name.padEnd(NAME_WIDTH),
    `${show(median(costs))} ${unit}`.padStart(10),
    `(${costs.map(show).join(" ")})`,
    most === undefined ? "" : `target ${whole(most)}: ${verdict(median(costs) <= most)}`,
  ];
  console.log(`  ${cells.join("  ")}`);
}

export function verdict(met: boolean): string {
  return met ? "met" : "MISSED";
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}
