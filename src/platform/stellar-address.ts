import { StrKey } from "@stellar/stellar-sdk/base";
import { z } from "zod";

const address = z.string().trim().toUpperCase();

/** A `G…` address, which has a key and so can sign. */
export const accountAddress = address.refine(
  (text) => StrKey.isValidEd25519PublicKey(text),
  "must be a Stellar account: 56 characters, from G, with a valid checksum",
);

/** Whoever can pay or be paid: an account, or a contract such as a smart wallet. */
export const partyAddress = address.refine(
  (text) => StrKey.isValidEd25519PublicKey(text) || StrKey.isValidContract(text),
  "must be a Stellar address: 56 characters, from G or C, with a valid checksum",
);
