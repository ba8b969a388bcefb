import { Transaction } from "@stellar/stellar-sdk/base";
import { config } from "../app/config.ts";
import type { Receipt } from "./contract.ts";
import { submit } from "./submit.ts";

/** Sees through an envelope that `onSigned` gave, whether or not it has been sent before. */
export async function resumeCall(envelope: string): Promise<Omit<Receipt, "value">> {
  const signed = new Transaction(envelope, config.network.passphrase);
  const { txHash, ledger } = await submit(signed, { isResumed: true });
  return { hash: txHash, ledger, address: signed.source };
}
