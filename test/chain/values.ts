import { StrKey } from "@stellar/stellar-sdk";

const account = (byte) => StrKey.encodeEd25519PublicKey(Buffer.alloc(32, byte));

export const ALICE = account(10);
export const BOB = account(11);
export const CAROL = account(12);
export const TOKEN = StrKey.encodeContract(Buffer.alloc(32, 13));
