import type { Consumer } from "../../chain/consumer.ts";
import {
  decodeInvoiceEvent,
  type InvoiceEvent,
  type InvoiceReader,
} from "../../chain/contracts/invoice.ts";
import type { TokenInfo } from "../../chain/contracts/token-info.ts";
import { publish } from "../../delivery/events.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Log } from "../../platform/log.ts";
import { PRODUCT } from "../product.ts";
import { type Advance, advance, type Announcement } from "../state/advance.ts";
import type { StoredInvoice } from "../state/invoice.ts";
import { forgetInvoices, loadInvoices, saveInvoices } from "../state/store.ts";
import { announce } from "../triggers/announce.ts";
import { ChainReads } from "./chain-reads.ts";
import { invoiceKey } from "./progress.ts";

interface InvoicesConsumerOptions {
  db: Db;
  clock: Clock;
  log: Log;
  reader: InvoiceReader;
}

interface Page {
  invoices: StoredInvoice[];
  announcements: Announcement[];
  tokens: Map<string, TokenInfo>;
}

export function invoicesConsumer(options: InvoicesConsumerOptions): Consumer<InvoiceEvent, Page> {
  const { db, clock, log } = options;
  const chain = new ChainReads(options);

  async function advanceAll(events: InvoiceEvent[], signal: AbortSignal): Promise<Advance[]> {
    const histories = byInvoice(events);
    const stored = await loadInvoices(db, [...histories.keys()]);
    const advances = new Map<number, Advance>();
    for (const [id, history] of histories) advances.set(id, advance(stored.get(id), history));

    const toRead = [...histories].filter(([id]) => advances.get(id)?.needsRead);
    const ids = toRead.map(([id]) => id);
    const today = await chain.invoices(ids, events.at(-1)?.ledger ?? 0, signal);
    for (const [id, history] of toRead) {
      if (today.has(id)) advances.set(id, advance(stored.get(id), history, today.get(id)));
      else
        log.warn({ invoiceId: id }, "the contract has events of an invoice that it does not know");
    }
    return [...advances.values()];
  }

  return {
    name: PRODUCT,
    source: PRODUCT,
    decode: decodeInvoiceEvent,
    keysOf: ({ invoiceId }) => [invoiceKey(invoiceId)],
    async prepare(events, signal) {
      const advances = await advanceAll(events, signal);
      const invoices = advances.flatMap(({ invoice }) => invoice ?? []);
      const announcements = advances
        .flatMap((each) => each.announcements)
        .sort((a, b) => (a.eventId < b.eventId ? -1 : 1));
      const states = [...invoices, ...announcements.map(({ invoice }) => invoice)];
      const tokens = await chain.tokensOf(states, signal);
      chain.forget();
      return { invoices, announcements, tokens };
    },
    async store(tx, { invoices, announcements, tokens }) {
      const events = announcements.flatMap((each) =>
        announce(each, tokens.get(each.invoice.token)),
      );
      await saveInvoices(tx, invoices);
      await publish(tx, PRODUCT, events, clock());
    },
    retire: async (tx, previousId) =>
      `Invoices of ${previousId} forgotten: ${await forgetInvoices(tx)}. Subscriptions are kept.`,
  };
}

function byInvoice(events: InvoiceEvent[]): Map<number, InvoiceEvent[]> {
  const histories = new Map<number, InvoiceEvent[]>();
  for (const event of events) {
    const history = histories.get(event.invoiceId);
    if (history) history.push(event);
    else histories.set(event.invoiceId, [event]);
  }
  return histories;
}
