import { api } from "../api/client.ts";
import { isBadLink } from "../api/error.ts";
import type { LiveTip } from "../api/live.ts";

export type Tip = Pick<LiveTip, "from" | "amountRaw" | "message" | "txHash">;

/** A tip bears its ledger's time, and reaches the server about this much later. */
const INDEXING_MS = 10_000;
/** Tips from the socket wait for a read of the list, so that they play in order. */
const LONGEST_READ_MS = 5000;
const PAGE_SIZE = 50;

/**
 * Every tip since the page began to load, once. The socket is quick, but does not say from when it
 * listens. The public list is what guarantees.
 */
export class Arrivals {
  readonly #slug: string;
  readonly #onTip: (tip: Tip) => void;
  /** By transaction, since the list has no ids. They are two sets, since one may hold several tips. */
  readonly #heard = new Set<string>();
  readonly #listed = new Set<string>();
  #newestRead: string | undefined;
  /** By the server's clock. */
  #since: number | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(slug: string, onTip: (tip: Tip) => void) {
    this.#slug = slug;
    this.#onTip = onTip;
  }

  hear(tip: Tip): void {
    this.#turn = this.#turn.then(() => {
      if (this.#listed.has(tip.txHash)) return;
      this.#heard.add(tip.txHash);
      this.#onTip(tip);
    });
  }

  /** Answers false if the slug has never named anybody. After any other failure, call it again. */
  catchUp(): Promise<boolean> {
    const reading = this.#turn.then(async () => {
      try {
        for (const tip of await this.#unread()) this.#list(tip);
        return true;
      } catch (error) {
        // A socket outlives a rename, and a notice on air would spoil an overlay that works.
        return !isBadLink(error) || this.#since !== undefined;
      }
    });
    this.#turn = reading;
    return reading;
  }

  #list(tip: Tip): void {
    this.#newestRead = tip.txHash;
    if (this.#heard.has(tip.txHash)) return;
    this.#listed.add(tip.txHash);
    this.#onTip(tip);
  }

  /** Oldest first. */
  async #unread(): Promise<Tip[]> {
    const unread: Tip[] = [];
    let cursor: string | undefined;
    do {
      const { data, response } = await api.GET("/api/v1/public/{slug}/recent", {
        params: { path: { slug: this.#slug }, query: { limit: PAGE_SIZE, cursor } },
        signal: AbortSignal.timeout(LONGEST_READ_MS),
      });
      const now = Date.parse(response.headers.get("date") ?? "") || Date.now();
      this.#since ??= now - performance.now() - INDEXING_MS;

      for (const { fromAddress: from, amount: amountRaw, ledgerAt, ...tip } of data?.tips ?? []) {
        const isOld = tip.txHash === this.#newestRead || Date.parse(ledgerAt) < this.#since;
        if (isOld) return unread.reverse();
        // A cache may answer with an older list than the last.
        if (!this.#listed.has(tip.txHash)) unread.push({ ...tip, from, amountRaw });
      }
      cursor = data?.nextCursor ?? undefined;
    } while (cursor);
    return unread.reverse();
  }
}
