import { answer, api } from "../api/client.ts";
import { ApiError } from "../api/error.ts";
import type { LiveTip } from "../api/live.ts";

export type Tip = Pick<LiveTip, "from" | "amountRaw" | "message" | "txHash">;

const RETRY_MS = 5000;
/** The server does not acknowledge a subscription, and the list must be read after it began. */
const SUBSCRIBING_MS = 1000;
const PAGE_SIZE = 50;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Nobody is there to press "Try again", so this waits out everything but a creator that is gone. */
export async function readTips(slug: string, query: { limit: number; cursor?: string }) {
  for (;;) {
    try {
      const params = { path: { slug }, query };
      return await answer(api.GET("/api/v1/public/{slug}/recent", { params }));
    } catch (error) {
      if (error instanceof ApiError && [400, 404].includes(error.status)) throw error;
      await pause(RETRY_MS);
    }
  }
}

/** Oldest first. */
async function tipsAfter(slug: string, txHash: string | undefined): Promise<Tip[]> {
  const missed: Tip[] = [];
  let cursor: string | undefined;
  do {
    const page = await readTips(slug, { limit: PAGE_SIZE, cursor });
    for (const { fromAddress, amount, ...tip } of page.tips) {
      if (tip.txHash === txHash) return missed.reverse();
      missed.push({ ...tip, from: fromAddress, amountRaw: amount });
    }
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return missed.reverse();
}

/**
 * Every tip after the transaction `newest`, once and in order. A socket resumes from the last event
 * that it heard; until it has heard one, the public list fills its gaps.
 */
export function arrivals(slug: string, newest: string | undefined, onTip: (tip: Tip) => void) {
  const listed = new Set<string>();
  let turn = Promise.resolve();

  function accept(tip: Tip) {
    newest = tip.txHash;
    onTip(tip);
  }

  async function fillGap() {
    await pause(SUBSCRIBING_MS);
    for (const tip of await tipsAfter(slug, newest)) {
      listed.add(tip.txHash);
      accept(tip);
    }
  }

  return {
    hear(tip: Tip) {
      turn = turn.then(() => {
        if (!listed.has(tip.txHash)) accept(tip);
      });
    },
    catchUp() {
      turn = turn.then(fillGap).catch(reportError);
    },
  };
}
