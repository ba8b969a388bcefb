import { setImmediate as nextTurn } from "node:timers/promises";

/** Computes while the database runs a statement, and answers once both are done. */
export async function during<Result>(
  statement: Promise<void>,
  compute: () => Result,
): Promise<Result> {
  // The statement leaves this process only after a few turns of the promise queue.
  const [, result] = await Promise.all([statement, nextTurn().then(compute)]);
  return result;
}
