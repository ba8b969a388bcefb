import { ledgerOf } from "../../chain/chain-event.ts";
import type { InvoiceReader } from "../../chain/contracts/invoice.ts";
import { streamStatus } from "../../chain/status.ts";
import { type Clock, MINUTE, SECOND, unixSeconds } from "../../platform/clock.ts";
import type { Db, Tables } from "../../platform/database/database.ts";
import type { Job } from "../../platform/loop.ts";
import { PRODUCT } from "../product.ts";
import { fromRead, newestEventId, type StoredInvoice } from "../state/invoice.ts";
import { loadInvoices, saveInvoices } from "../state/store.ts";
import { ChainReads } from "./chain-reads.ts";
import { isCaughtUp } from "./progress.ts";

type Search = Tables["invoiceSearch"];

const IDS_PER_RUN = 200;

/**
 * Reads the invoices whose events we lack: those from before our first ledger, and those that may
 * have changed in a gap. It announces nothing, and goes newest first, as those are the open ones.
 */
export class InvoiceFinder implements Job {
  readonly name = "invoice finder";
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #reader: InvoiceReader;
  readonly #chain: ChainReads;

  constructor(options: { db: Db; clock: Clock; reader: InvoiceReader }) {
    this.#db = options.db;
    this.#clock = options.clock;
    this.#reader = options.reader;
    this.#chain = new ChainReads(options);
  }

  async runOnce(signal: AbortSignal): Promise<number> {
    const progress = await this.#progress();
    if (!progress) return SECOND;
    const { unreadTo, search } = progress;
    if (search?.nextId === 0) return MINUTE;
    await (search ? this.#continue(search, signal) : this.#begin(unreadTo, signal));
    return 0;
  }

  /** Whether every invoice on the chain is known, through the follower or through this. */
  async isDone(): Promise<boolean> {
    return (await this.#progress())?.search?.nextId === 0;
  }

  /** Undefined while the follower is behind: what it is still to find in events needs no read. */
  async #progress(): Promise<{ unreadTo: number; search: Search | undefined } | undefined> {
    const status = await streamStatus(this.#db, PRODUCT);
    if (!isCaughtUp(status, this.#clock())) return undefined;
    const unreadTo = Math.max(0, ...(status?.gaps ?? []).map(({ toLedger }) => toLedger));
    const search = await this.#db
      .selectFrom("invoiceSearch")
      .selectAll()
      .where("unreadTo", ">=", unreadTo)
      .orderBy("unreadTo", "desc")
      .executeTakeFirst();
    return { unreadTo, search };
  }

  async #begin(unreadTo: number, signal: AbortSignal): Promise<void> {
    await this.#db
      .insertInto("invoiceSearch")
      .values({ unreadTo, nextId: await this.#reader.getInvoiceCount(signal) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async #continue({ unreadTo, nextId }: Search, signal: AbortSignal): Promise<void> {
    const ids = Array.from({ length: Math.min(nextId, IDS_PER_RUN) }, (_, n) => nextId - n);
    const stored = await loadInvoices(this.#db, ids);
    const doubtful = ids.filter((id) => isInDoubt(stored.get(id), unreadTo));
    // A read must not undo an event that is stored.
    const ledgers = doubtful.map((id) => ledgerOf(newestEventId(stored.get(id))));
    const today = await this.#chain.invoices(doubtful, Math.max(unreadTo, ...ledgers), signal);
    const invoices = [...today.values()].map((read) => {
      const known = stored.get(read.id);
      return {
        ...fromRead(read, unixSeconds(this.#clock()), known),
        eventIds: known?.eventIds ?? [],
        wasRead: true,
        version: (known?.version ?? 0) + 1,
      };
    });
    await this.#chain.tokensOf(invoices, signal);
    this.#chain.forget();

    await this.#db.transaction().execute(async (tx) => {
      const { numUpdatedRows } = await tx
        .updateTable("invoiceSearch")
        .set({ nextId: nextId - ids.length })
        .where((row) => row.and({ unreadTo, nextId }))
        .executeTakeFirstOrThrow();
      // Otherwise another process has done these.
      if (numUpdatedRows > 0n) await saveInvoices(tx, invoices);
    });
  }
}

function isInDoubt(invoice: StoredInvoice | undefined, unreadTo: number): boolean {
  if (!invoice) return true;
  const isOver = ["Paid", "Cancelled", "Expired"].includes(invoice.status);
  return unreadTo > 0 && !isOver;
}
