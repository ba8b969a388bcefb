import { readEach } from "../../chain/consumer.ts";
import type { ChainInvoice, InvoiceReader, InvoiceReading } from "../../chain/contracts/invoice.ts";
import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Invoice } from "../state/invoice.ts";
import { loadTokens, saveToken } from "../state/store.ts";
import { invoiceKey } from "./progress.ts";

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
    const keysOf = (id: number): string[] => [invoiceKey(id)];
    await readEach(ids, keysOf, async (id) => {
      const kept = this.#readings.get(id);
      const read = kept && kept.ledger >= ledger ? kept : await this.#reader.getInvoice(id, signal);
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
    const keysOf = (address: string): string[] =>
      invoices.filter(({ token }) => token === address).map(({ id }) => invoiceKey(id));
    await readEach(unknown, keysOf, async (address) => {
      const token = await this.#reader.getToken(address, signal);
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
