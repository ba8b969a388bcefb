import type { ChainInvoice } from "../../chain/contracts/invoice.ts";

/** Its times are Unix seconds. */
export interface Invoice extends ChainInvoice {
  /** Everyone known to hold a part of it. The contract's reads name only one. */
  funders: string[];
  /** The contract keeps no such time: without a `submitted` event, it is the earliest we know. */
  createdAt: number;
  updatedAt: number;
}

export interface StoredInvoice extends Invoice {
  /** The events taken so far, which is what keeps a rescan from announcing them again. */
  eventIds: string[];
  /** The state comes from `get_invoice`, so it may be ahead of the events still to come. */
  wasRead: boolean;
  /** Counts the saves, from 1. */
  version: number;
}

/** What a read of the contract says, with what only the events had told. */
export function fromRead(read: ChainInvoice, at: number, known?: Invoice): Invoice {
  const others = known?.funders.filter((funder) => funder !== known.funder) ?? [];
  return {
    ...read,
    funders: including(others, read.funder),
    createdAt: known?.createdAt ?? Math.min(at, read.fundedAt ?? at),
    updatedAt: at,
  };
}

export function including(funders: string[], funder: string | null): string[] {
  return funder === null || funders.includes(funder) ? funders : [...funders, funder];
}

/** The empty text, which sorts before every id, if there is none. */
export function newestEventId(invoice: StoredInvoice | undefined): string {
  return invoice?.eventIds.reduce((newest, id) => (id > newest ? id : newest), "") ?? "";
}
