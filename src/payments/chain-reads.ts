import pLimit from "p-limit";
import { readFor } from "../chain/consumer.ts";
import type {
  ChainJar,
  Share,
  TipEvent,
  TipSplitterReader,
} from "../chain/contracts/tip-splitter.ts";
import { OperatorError } from "../platform/operator-error.ts";
import type { Payment } from "./payment.ts";
import { asPaid, type Division } from "./shares.ts";
import { jarKey } from "./tip-splitter.ts";

export type Reader = Pick<TipSplitterReader, "getJar" | "getToken" | "transfersIn">;

type PaidTip = Pick<TipEvent, "id" | "txHash" | "from" | "amount">;

export const READS_AT_ONCE = 8;

/**
 * What a page asks the chain. Answers are kept until `forget`, so that a page which needs more
 * reads than the node allows in one go gets further with each retry.
 */
export class ChainReads {
  readonly #reader: Reader;
  readonly #token: string;
  readonly #jars = new Map<string, ChainJar>();
  readonly #divisions = new Map<string, Division>();
  #tokenChecked = false;

  constructor(reader: Reader, token: string) {
    this.#reader = reader;
    this.#token = token;
  }

  /** Tips that name no token are in the contract's own. Booking them as another would be for good. */
  async checkToken(signal: AbortSignal): Promise<void> {
    if (this.#tokenChecked) return;
    const own = await this.#reader.getToken(signal);
    if (own !== this.#token) {
      throw new OperatorError(
        `The contract takes tips in ${own}, but USDC_CONTRACT_ID is ${this.#token}. ` +
          "Nothing is indexed until they agree.",
      );
    }
    this.#tokenChecked = true;
  }

  /** Those of the jars that exist, as of `ledger` or later. */
  async jars(ids: string[], ledger: number, signal: AbortSignal): Promise<Map<string, ChainJar>> {
    const found = new Map<string, ChainJar>();
    await readEach(ids, async (id) => {
      const kept = this.#jars.get(id);
      const jar =
        kept && kept.ledger >= ledger
          ? kept
          : await readFor(jarKey(id), () => this.#reader.getJar(id, signal));
      if (!jar) return;
      if (jar.ledger < ledger) throw new Error(`The RPC node has not reached ledger ${ledger}.`);
      this.#jars.set(id, jar);
      found.set(id, jar);
    });
    return found;
  }

  /** By event id, from the transfers in each tip's transaction. */
  async divisions(tips: PaidTip[], signal: AbortSignal): Promise<ReadonlyMap<string, Division>> {
    const unread = tips.filter(({ id }) => !this.#divisions.has(id));
    await readEach(unread, async (tip) => {
      this.#divisions.set(tip.id, await this.#readDivision(tip, signal));
    });
    return this.#divisions;
  }

  /** Fills in the divisions that the payments lack, except where the chain knew no such jar. */
  async divide(payments: Payment[], signal: AbortSignal): Promise<void> {
    const undivided = payments.filter(({ division, to }) => !division && to !== null);
    const divisions = await this.divisions(undivided, signal);
    for (const payment of undivided) payment.division = divisions.get(payment.id);
  }

  forget(): void {
    this.#jars.clear();
    this.#divisions.clear();
  }

  async #readDivision(tip: PaidTip, signal: AbortSignal): Promise<Division> {
    let shares: Share[] = [];
    for (const event of (await this.#reader.transfersIn(tip.txHash, signal)) ?? []) {
      if (event.kind === "tip") {
        if (event.id === tip.id) {
          // The oldest contracts pay a tipper their own share, which moves nothing.
          const toOthers = lastWithin(tip.amount, shares).filter(({ to }) => to !== tip.from);
          return asPaid("transfers", tip, toOthers);
        }
        shares = [];
      } else if (event.token === this.#token && event.from === tip.from) {
        shares.push({ to: event.to, moved: event.amount, held: false });
      }
    }
    // The transaction has left the node's history, and no retry brings it back.
    return { basis: "unknown", shares: [] };
  }
}

/** A contract that tips for the supporter may pay for other things first. */
function lastWithin(amount: bigint, transfers: Share[]): Share[] {
  let left = amount;
  return transfers.slice(transfers.findLastIndex(({ moved }) => (left -= moved) < 0n) + 1);
}

async function readEach<Item>(items: Item[], read: (item: Item) => Promise<void>): Promise<void> {
  const inTurn = pLimit(READS_AT_ONCE);
  // After a failure, the rest would only add to the load of a node that is refusing.
  await inTurn.map(items, read).finally(() => inTurn.clearQueue());
}
