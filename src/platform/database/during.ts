import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * Starts `next` while the database runs a statement of a transaction, so that the statements of
 * `next` are ready and waiting when that one ends.
 */
export async function during(
  statement: Promise<void>,
  next: () => Promise<unknown>,
): Promise<void> {
  // The statement leaves this process only after a few turns of the promise queue.
  const both = [statement, nextTurn().then(next)];
  // Failing early would let the rollback overtake `next`, whose writes would then commit alone.
  await Promise.allSettled(both);
  for (const each of both) await each;
}
