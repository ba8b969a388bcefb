import { createHash } from "node:crypto";

export type Random = ReturnType<typeof seeded>;

/** Each `purpose` has its own sequence, so that what one draws does not shift another's. */
export function seeded(seed: string, purpose: string) {
  let draws = 0;
  const fraction = () =>
    createHash("sha256").update(`${seed} ${purpose} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  /** A whole number, with both ends included. */
  const between = (least: number, most: number) =>
    least + Math.floor(fraction() * (most - least + 1));
  const pick = <Item>(items: readonly Item[]) => items[between(0, items.length - 1)];
  return { fraction, between, pick };
}
