import type { ChainEvent } from "../chain-event.ts";
import { asAddress, asAmount, type Field, malformed, orNull } from "../sc-fields.ts";
import { decodeScVal, type ScValue } from "../sc-val.ts";
import {
  asUnsigned,
  asStatus,
  asTerms,
  asTime,
  type InvoiceStatus,
  type Terms,
} from "./invoice-fields.ts";

/** An invoice after one contribution. `fundedAt` is null until the last. */
interface Funding {
  terms: Terms;
  amountFunded: bigint;
  fundedAt: number | null;
}

/** The first generation gives no `terms` and no `funding`. */
type Change =
  | { kind: "submitted"; terms: Terms | undefined }
  | { kind: "updated"; terms: Terms; status: InvoiceStatus }
  | { kind: "funded"; funder: string; funding: Funding | undefined }
  | { kind: "partly-paid"; amountPaid: bigint }
  /** `funder` is one of them, not always the one that the invoice names. */
  | { kind: "paid" | "defaulted"; funder: string | null }
  | { kind: "transferred" | "position-transferred" | "token-changed"; from: string; to: string }
  | { kind: "disputed" | "dispute-rejected" }
  | { kind: "status-changed"; status: InvoiceStatus };

export type InvoiceEvent = Change & {
  id: string;
  ledger: number;
  /** When the ledger closed, in Unix seconds. */
  at: number;
  invoiceId: number;
};

/** A field by its name in the data, or else by its place after the event's name. */
type Fields = (name: string, place?: number) => Field;

type Decoder = (field: Fields, isFirstGeneration: boolean) => Change;

const decoders = new Map<ScValue, Decoder>([
  [
    "submitted",
    (field, isFirst) => ({ kind: "submitted", terms: isFirst ? undefined : terms(field) }),
  ],
  [
    "updated",
    (field) => ({ kind: "updated", terms: terms(field), status: asStatus(field("status")) }),
  ],
  ["funded", funded],
  ["partially_paid", partlyPaid],
  ["paid", (field) => closed("paid", field("funder") ?? field("lp", 2))],
  ["defaulted", (field) => closed("defaulted", field("funder", 1))],
  ["transferred", moved("transferred", "freelancer")],
  ["lp_position_transferred", moved("position-transferred", "lp")],
  ["token_changed", moved("token-changed", "token")],
  ["disputed", () => ({ kind: "disputed" })],
  ["dispute_resolved", disputeResolved],
  ["cancelled", () => becomes("Cancelled")],
  ["expired", () => becomes("Expired")],
  ["default_appealed", () => becomes("Appealed")],
  // Upholding an appeal repairs the payer's reputation, not the invoice.
  ["appeal_resolved", () => becomes("Defaulted")],
]);

/** Returns undefined for an event that we do not follow, and throws for a malformed one. */
export function decodeInvoiceEvent(event: ChainEvent): InvoiceEvent | undefined {
  const [name, ...topics] = event.topic ?? [];
  const decode = name === undefined ? undefined : decoders.get(decodeScVal(name));
  if (!decode) return undefined;

  // The first generation has a bare id or a tuple as its data. Later ones have a map, and put the
  // same values in topics, which only the third repeats in the map.
  const data = decodeScVal(event.value);
  const named = data instanceof Map ? data : undefined;
  const placed = [...topics.map(decodeScVal), ...(named ? [] : [data].flat())];
  const field: Fields = (key, place = -1) => named?.get(key) ?? placed[place];
  return Object.assign(decode(field, !named), {
    id: event.id,
    ledger: event.ledger,
    at: Math.floor(Date.parse(event.ledgerClosedAt) / 1000),
    invoiceId: asUnsigned(placed[0] ?? field("invoice_id"), "invoice_id"),
  });
}

function terms(field: Fields): Terms {
  return asTerms((name) => field(name, { freelancer: 1, payer: 2 }[name]));
}

function funded(field: Fields, isFirstGeneration: boolean): Change {
  const funder = asAddress(field("funder", 1), "funder");
  if (isFirstGeneration) return { kind: "funded", funder, funding: undefined };
  const isFull = asStatus(field("status")) === "Funded";
  const funding = {
    terms: asTerms(field, "invoice_amount"),
    amountFunded: asAmount(field("amount_funded"), "amount_funded"),
    fundedAt: isFull ? asTime(field("funded_at"), "funded_at") : null,
  };
  return { kind: "funded", funder, funding };
}

function partlyPaid(field: Fields): Change {
  const amountPaid = asAmount(field("total_amount_paid"), "total_amount_paid");
  return { kind: "partly-paid", amountPaid };
}

function closed(kind: "paid" | "defaulted", funder: Field): Change {
  return { kind, funder: orNull(asAddress, funder, "funder") };
}

function moved(
  kind: "transferred" | "position-transferred" | "token-changed",
  what: string,
): Decoder {
  return (field) => ({
    kind,
    from: asAddress(field(`old_${what}`, 1), `old_${what}`),
    to: asAddress(field(`new_${what}`, 2), `new_${what}`),
  });
}

function disputeResolved(field: Fields): Change {
  const resolution = field("resolution");
  if (resolution === 1) return becomes("Cancelled");
  if (resolution === 2) return { kind: "dispute-rejected" };
  throw malformed("resolution", "1 or 2");
}

function becomes(status: InvoiceStatus): Change {
  return { kind: "status-changed", status };
}
