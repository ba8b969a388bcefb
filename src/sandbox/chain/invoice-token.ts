import { randomBytes } from "node:crypto";
import { StrKey, type xdr } from "@stellar/stellar-sdk";
import type { Contract } from "./contract.ts";
import { string, u32 } from "./sc-values.ts";

interface InvoiceTokenOptions {
  contractId?: string;
  symbol?: string;
  decimals?: number;
}

/** A token that only says what it is, with any number of decimals. It keeps no balances. */
export function invoiceToken({
  contractId = StrKey.encodeContract(randomBytes(32)),
  symbol = "USDC",
  decimals = 7,
}: InvoiceTokenOptions = {}): Contract {
  return {
    contractId,
    reads: { symbol: (): xdr.ScVal => string(symbol), decimals: (): xdr.ScVal => u32(decimals) },
  };
}
