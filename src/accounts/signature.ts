import { Keypair } from "@stellar/stellar-sdk/base";
import { z } from "zod";

const HEX = /^[0-9a-f]{128}$/i;
const BASE64 = /^[A-Za-z0-9+/]{86}(==)?$/;

/** Wallets disagree on how to write a signature's 64 bytes. */
export const signatureText = z
  .string()
  .trim()
  .refine(
    (text) => HEX.test(text) || BASE64.test(text),
    "must be 64 bytes, as 128 hex characters or as base64",
  );

/** Checks a SEP-53 signature, given as `signatureText` accepts it. */
export function isSignedBy(
  wallet: string,
  message: string | Uint8Array,
  signature: string,
): boolean {
  const bytes = Buffer.from(signature, HEX.test(signature) ? "hex" : "base64");
  return Keypair.fromPublicKey(wallet).verifyMessage(message, bytes);
}
