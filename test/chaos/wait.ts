import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

/** Answers the first truthy result of `look`, or undefined once `patience` has run out. */
export async function until<Result>(look: () => Result | Promise<Result>, patience: number) {
  const deadline = Date.now() + patience;
  do {
    const result = await look();
    if (result) return result;
    await sleep(100);
  } while (Date.now() < deadline);
  return undefined;
}
