const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

/** Runs once, and answers how many things it did a second. */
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

/** Contenders take turns within each round, so that a slow minute of the machine hits them all. */
export async function compare(title: string, ours: Contender, rivals: Rival[]): Promise<void> {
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
    const verdict = target && `, target ${target}: ${ratio >= target ? "met" : "MISSED"}`;
    const cells = [
      name.padEnd(28),
      `${whole(median(rates))}/s`.padStart(10),
      `(${rates.map(whole).join(" ")})`,
      index === 0 ? "" : `ours is ${ratio.toFixed(2)} times this${verdict ?? ""}`,
    ];
    console.log(`  ${cells.join("  ")}`);
  }
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}
