import { api } from "../api/client.ts";
import { isBadLink } from "../api/error.ts";
import type { LiveTip } from "../api/live.ts";

export type Tip = Pick<LiveTip, "id" | "timestamp" | "from" | "amountRaw" | "message">;

/** How far tips have been taken. It is plain data, so that it can be saved. */
export interface Progress {
  /** The position up to which the list has been read. */
  readTo?: string;
  /** The later positions that came by socket. */
  heard: string[];
}

interface Listener {
  onTip: (tip: Tip) => void;
  onHidden: (id: string) => void;
}

/** A tip bears its ledger's time, and reaches the server about this much later. */
const INDEXING_MS = 10_000;
/** Tips from the socket wait for a read of the list, so that they play in order. */
const LONGEST_READ_MS = 5000;
const PAGE_SIZE = 50;
/** Reading a larger flood to its end would run into the list's rate limit, and never finish. */
const MOST_PAGES = 200;

/** Sorts as the list does. */
export const positionOf = ({ timestamp, id }: Tip) => `${timestamp} ${id}`;

/**
 * Every tip since `progress`, or since the page began to load, once. The socket is quick, but does
 * not say from when it listens. The public list is what guarantees.
 */
export class Arrivals {
  readonly #slug: string;
  readonly #listener: Listener;
  #readTo: string | undefined;
  #heard: Set<string>;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(slug: string, { readTo, heard }: Progress, listener: Listener) {
    this.#slug = slug;
    this.#listener = listener;
    this.#readTo = readTo;
    this.#heard = new Set(heard);
  }

  get progress(): Progress {
    return { readTo: this.#readTo, heard: [...this.#heard] };
  }

  hear(tip: Tip): void {
    void this.#inTurn(() => this.#take(tip));
  }

  hearHidden(id: string): void {
    void this.#inTurn(() => this.#listener.onHidden(id));
  }

  /**
   * Reads the new tips, and whether those back to the position `recheckFrom` have been hidden.
   * Returns false if the slug has never named anybody. After any other failure, call it again.
   */
  catchUp(recheckFrom?: string): Promise<boolean> {
    return this.#inTurn(async () => {
      try {
        const tips = await this.#read(recheckFrom);
        for (const tip of tips) {
          if (tip.message === "") this.#listener.onHidden(tip.id);
          this.#take(tip);
        }
        // A cache may answer with an older list than the last.
        const readTo = [this.#readTo ?? "", ...tips.slice(-1).map(positionOf)].sort().at(-1) ?? "";
        this.#readTo = readTo;
        this.#heard = new Set([...this.#heard].filter((position) => position > readTo));
        return true;
      } catch (error) {
        // A socket outlives a rename, and a notice on air would spoil an overlay that works.
        return !isBadLink(error) || this.#readTo !== undefined;
      }
    });
  }

  #inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result;
    return result;
  }

  #take(tip: Tip): void {
    const position = positionOf(tip);
    if (position <= (this.#readTo ?? "") || this.#heard.has(position)) return;
    this.#heard.add(position);
    this.#listener.onTip(tip);
  }

  /** Oldest first. */
  async #read(recheckFrom: string | undefined): Promise<Tip[]> {
    const tips: Tip[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const { data, response } = await api.GET("/api/v1/public/{slug}/recent", {
        params: { path: { slug: this.#slug }, query: { limit: PAGE_SIZE, cursor } },
        signal: AbortSignal.timeout(LONGEST_READ_MS),
      });
      const now = Date.parse(response.headers.get("date") ?? "") || Date.now();
      this.#readTo ??= new Date(now - performance.now() - INDEXING_MS).toISOString();

      for (const { id, ledgerAt, fromAddress, amount, message } of data?.tips ?? []) {
        tips.push({ id, timestamp: ledgerAt, from: fromAddress, amountRaw: amount, message });
      }
      cursor = data?.nextCursor ?? undefined;
      const [reached = ""] = tips.slice(-1).map(positionOf);
      if (!cursor || (reached <= this.#readTo && reached <= (recheckFrom ?? reached))) break;
    }
    return tips.reverse();
  }
}
