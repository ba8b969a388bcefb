import type { ChainInvoice, InvoiceEvent } from "../../chain/contracts/invoice.ts";
import { fromRead, including, type Invoice, newestEventId, type StoredInvoice } from "./invoice.ts";
import { applyEvent, rewind, withFunding } from "./transitions.ts";

/** Something that an invoice's parties are told of. */
export interface Announcement {
  eventId: string;
  type: "submitted" | "funded" | "paid" | "defaulted" | "disputed";
  /** As the event left it. */
  invoice: Invoice;
}

export interface Advance {
  /** Undefined if no event was new, or none could be used. */
  invoice: StoredInvoice | undefined;
  announcements: Announcement[];
  /** The events did not suffice. Advance again, with what the contract says today. */
  needsRead: boolean;
}

/** Takes one invoice through its events of one page, which are in chain order. */
export function advance(
  stored: StoredInvoice | undefined,
  events: InvoiceEvent[],
  today?: ChainInvoice,
): Advance {
  const seen = new Set(stored?.eventIds);
  const unseen = events.filter(({ id }) => !seen.has(id));
  if (unseen.length === 0) return { invoice: undefined, announcements: [], needsRead: false };
  const newest = newestEventId(stored);
  const older = unseen.filter(({ id }) => id < newest);
  const newer = unseen.slice(older.length);

  const past =
    stored && older.length > 0 ? replay(rewind(stored, older), older, stored) : undefined;
  const known = stored && withCoFunders(stored, past?.invoice);
  const start = known && stored.wasRead ? rewind(known, newer) : known;
  const { invoice, announcements, needsRead } = replay(start, newer, today);
  return {
    invoice: invoice && {
      ...invoice,
      eventIds: [...seen, ...unseen.map(({ id }) => id)],
      wasRead: newer.length === 0 && stored?.wasRead === true,
      version: (stored?.version ?? 0) + 1,
    },
    announcements: past ? [...past.announcements, ...announcements] : announcements,
    needsRead,
  };
}

type Replay = Omit<Advance, "invoice"> & { invoice: Invoice | undefined };

/** An older event is still announced, but all that it can add to the state is a co-funder. */
function withCoFunders(invoice: Invoice, past: Invoice | undefined): Invoice {
  if (!past) return invoice;
  const coFunders = past.funders.filter((funder) => funder !== past.funder);
  return { ...invoice, funders: coFunders.reduce(including, invoice.funders) };
}

/** What events say is exact and a rewound state is not, so `later` only fills in where it must. */
function replay(start: Invoice | undefined, bare: InvoiceEvent[], later?: ChainInvoice): Replay {
  const events = later ? withFunding(bare, later) : bare;
  let invoice = start;
  let needsRead = false;
  const announcements: Announcement[] = [];
  for (const [index, event] of events.entries()) {
    let after = applyEvent(invoice, event);
    if (!after || hasMissedFunding(after)) {
      if (!later) needsRead = true;
      else
        after = applyEvent(rewind(fromRead(later, event.at, invoice), events.slice(index)), event);
    }
    if (!after) continue;
    const type = announced(event, invoice, after);
    if (type) announcements.push({ eventId: event.id, type, invoice: after });
    invoice = after;
  }
  return { invoice, announcements, needsRead };
}

function hasMissedFunding({ status, fundedAt }: Invoice): boolean {
  return fundedAt === null && ["Funded", "Paid", "Defaulted", "Appealed"].includes(status);
}

function announced(
  { kind }: InvoiceEvent,
  before: Invoice | undefined,
  after: Invoice,
): Announcement["type"] | undefined {
  switch (kind) {
    case "funded":
      return after.status === "Funded" && !before?.funder ? kind : undefined;
    case "submitted":
    case "paid":
    case "defaulted":
    case "disputed":
      return kind;
    default:
      return undefined;
  }
}
