import type { ChainInvoice, InvoiceEvent } from "../../chain/contracts/invoice.ts";
import { fold } from "./fold.ts";
import { rewind, withFunding } from "./hindsight.ts";
import { fromRead, including, type Invoice, newestEventId, type StoredInvoice } from "./invoice.ts";

/** Something that an invoice's parties are told of. */
export interface Happening {
  eventId: string;
  type: "submitted" | "funded" | "paid" | "defaulted" | "disputed";
  /** As the event left it. */
  invoice: Invoice;
}

export interface Advance {
  /** Undefined if no event was new, or none could be used. */
  invoice: StoredInvoice | undefined;
  happenings: Happening[];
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
  const [first] = unseen;
  if (!first) return { invoice: undefined, happenings: [], needsRead: false };
  const newest = newestEventId(stored);
  const older = unseen.filter(({ id }) => id < newest);
  const newer = unseen.slice(older.length);

  // An older event is still announced, but all that it can add to the state is a co-funder.
  const past = stored && older.length > 0 ? replayBefore(stored, older) : undefined;
  const coFunders = past?.invoice?.funders.filter((funder) => funder !== past.invoice?.funder);
  const known =
    stored && coFunders
      ? { ...stored, funders: coFunders.reduce(including, stored.funders) }
      : stored;

  const { invoice, happenings, needsRead } = today
    ? replayFrom(known, newer, fromRead(today, first.at, known))
    : replay(known && stored?.wasRead ? rewind(known, newer) : known, newer);
  return {
    invoice: invoice && {
      ...invoice,
      eventIds: [...seen, ...unseen.map(({ id }) => id)],
      wasRead: newer.length === 0 && stored?.wasRead === true,
      version: (stored?.version ?? 0) + 1,
    },
    happenings: past ? [...past.happenings, ...happenings] : happenings,
    needsRead,
  };
}

type Replay = Omit<Advance, "invoice"> & { invoice: Invoice | undefined };

function replayBefore(later: Invoice, events: InvoiceEvent[]): Replay {
  return replay(rewind(later, events), withFunding(events, later));
}

/** Our own state is exact and a rewound one is not, so the read only fills in where it can. */
function replayFrom(known: Invoice | undefined, events: InvoiceEvent[], today: Invoice): Replay {
  const filledIn = replay(known, withFunding(events, today));
  return filledIn.needsRead ? replayBefore(today, events) : filledIn;
}

function replay(start: Invoice | undefined, events: InvoiceEvent[]): Replay {
  let invoice = start;
  let needsRead = false;
  const happenings: Happening[] = [];
  for (const event of events) {
    const after = fold(invoice, event);
    needsRead ||= !after || hasMissedFunding(after);
    if (!after) continue;
    const type = announced(event, invoice, after);
    if (type) happenings.push({ eventId: event.id, type, invoice: after });
    invoice = after;
  }
  return { invoice, happenings, needsRead };
}

function hasMissedFunding({ status, fundedAt }: Invoice): boolean {
  return fundedAt === null && ["Funded", "Paid", "Defaulted", "Appealed"].includes(status);
}

function announced(
  { kind }: InvoiceEvent,
  before: Invoice | undefined,
  after: Invoice,
): Happening["type"] | undefined {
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
