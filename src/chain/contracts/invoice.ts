import { xdr } from "@stellar/stellar-sdk/base";
import { ContractReader, type ContractReaderOptions } from "../contract-reader.ts";
import { asAddress, asAmount, asMap, orNull } from "../sc-fields.ts";
import {
  asUnsigned,
  asStatus,
  asTerms,
  asTime,
  type InvoiceStatus,
  type Terms,
} from "./invoice-fields.ts";
import { readTokenInfo, type TokenInfo } from "./token-info.ts";

export { decodeInvoiceEvent, type InvoiceEvent } from "./invoice-events.ts";
export type { InvoiceStatus } from "./invoice-fields.ts";

export interface ChainInvoice extends Terms {
  id: number;
  status: InvoiceStatus;
  /** Whoever made the last contribution, or took that position over. Null until fully funded. */
  funder: string | null;
  fundedAt: number | null;
  amountFunded: bigint;
  amountPaid: bigint;
}

export interface InvoiceReading {
  invoice: ChainInvoice;
  /** The ledger as of which it holds. */
  ledger: number;
}

/** Later builds split an invoice over two entries. */
const INVOICES = { notFoundCode: 1, entries: ["Invoice", "InvoiceCore"] };

export class InvoiceReader {
  readonly #options: ContractReaderOptions;
  readonly #contract: ContractReader;

  constructor(options: ContractReaderOptions) {
    this.#options = options;
    this.#contract = new ContractReader(options);
  }

  /** Undefined if the contract has no such invoice. */
  async getInvoice(id: number, signal?: AbortSignal): Promise<InvoiceReading | undefined> {
    const key = xdr.ScVal.scvU64(BigInt(id));
    const found = await this.#contract.find("get_invoice", key, INVOICES, signal);
    if (!found) return undefined;
    const fields = asMap(found.value, "the invoice");
    const terms = asTerms((name) => fields.get(name));
    const status = asStatus(fields.get("status"));
    // The first generation knows no part payments.
    const amountPaid = fields.get("amount_paid") ?? (status === "Paid" ? terms.amount : 0n);
    const invoice = {
      id,
      ...terms,
      status,
      funder: orNull(asAddress, fields.get("funder"), "funder"),
      fundedAt: orNull(asTime, fields.get("funded_at"), "funded_at"),
      amountFunded: asAmount(fields.get("amount_funded"), "amount_funded"),
      amountPaid: asAmount(amountPaid, "amount_paid"),
    };
    return { invoice, ledger: found.ledger };
  }

  /** Ids run from 1 to this. */
  async getInvoiceCount(signal?: AbortSignal): Promise<number> {
    const read = async (): Promise<number> => {
      const { value } = await this.#contract.read("get_invoice_count", [], signal);
      return asUnsigned(value, "the invoice count");
    };
    // A counter that the node could not read comes back as 0.
    return (await read()) || read();
  }

  getToken(address: string, signal?: AbortSignal): Promise<TokenInfo | undefined> {
    return readTokenInfo({ ...this.#options, contractId: address }, signal);
  }
}
