import { Readable } from "node:stream";
import { CannotHandle, readFor } from "../../chain/consumer.ts";
import type { ChainInvoice, InvoiceReader, InvoiceReading } from "../../chain/contracts/invoice.ts";
import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Invoice } from "../state/invoice.ts";
import { loadTokens, saveToken } from "../state/tokens.ts";

const READS_AT_ONCE = 8;

/** The key under which an invoice's events are set aside. */
export const invoiceKey = (id: number): string => `invoice ${id}`;

/**
 * What a batch asks the chain. Invoices are kept until `forget`, so that a batch which needs more
 * reads than the node allows in one go gets further with each retry.
 */
export class ChainReads {
  readonly #db: Db;
  readonly #reader: InvoiceReader;
  readonly #readings = new Map<number, InvoiceReading>();

  constructor({ db, reader }: { db: Db; reader: InvoiceReader }) {
    this.#db = db;
    this.#reader = reader;
  }

  /** Those of the invoices that exist, as of `ledger` or later. */
  async invoices(
    ids: number[],
    ledger: number,
    signal: AbortSignal,
  ): Promise<Map<number, ChainInvoice>> {
    const found = new Map<number, ChainInvoice>();
    await readEach(ids, async (id) => {
      const kept = this.#readings.get(id);
      const read =
        kept && kept.ledger >= ledger
          ? kept
          : await readFor(invoiceKey(id), () => this.#reader.getInvoice(id, signal));
      if (!read) return;
      if (read.ledger < ledger) throw new Error(`The RPC node has not reached ledger ${ledger}.`);
      this.#readings.set(id, read);
      found.set(id, read.invoice);
    });
    return found;
  }

  /** Reads and stores the tokens that are new, so that reminders never need the chain. */
  async tokensOf(invoices: Invoice[], signal: AbortSignal): Promise<Map<string, TokenInfo>> {
    const addresses = [...new Set(invoices.map(({ token }) => token))];
    const tokens = await loadTokens(this.#db, addresses);
    const unknown = addresses.filter((address) => !tokens.has(address));
    await readEach(unknown, async (address) => {
      const token = await this.#reader.getToken(address, signal).catch((error: unknown) => {
        const ids = invoices.filter(({ token }) => token === address).map(({ id }) => id);
        throw new CannotHandle(ids.map(invoiceKey), error);
      });
      if (!token) return;
      await saveToken(this.#db, token);
      tokens.set(address, token);
    });
    return tokens;
  }

  forget(): void {
    this.#readings.clear();
  }
}

function readEach<Key>(keys: Key[], read: (key: Key) => Promise<void>): Promise<void> {
  return Readable.from(keys).forEach((key: Key) => read(key), { concurrency: READS_AT_ONCE });
}
