const GENERATIONS = ["A", "B", "C", "v2", "latest"] as const;

/** A build of the tip-splitter contract, from the first release to the newest. */
export type Generation = (typeof GENERATIONS)[number];

export function isAtLeast(generation: Generation, first: Generation): boolean {
  return GENERATIONS.indexOf(generation) >= GENERATIONS.indexOf(first);
}

export function requireFeature(generation: Generation, first: Generation, feature: string): void {
  if (!isAtLeast(generation, first)) {
    throw new Error(`Generation ${generation} of the tip-splitter has no ${feature}.`);
  }
}
