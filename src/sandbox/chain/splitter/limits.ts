import { isUtf8 } from "node:buffer";
import { StrKey } from "@stellar/stellar-sdk";
import { type Reason, refusal } from "./errors.ts";
import { type Generation, isAtLeast } from "./generation.ts";
import { type Split, WHOLE_BPS } from "./shares.ts";

const MAX_I128 = 2n ** 127n - 1n;

/** A real call with a malformed address cannot even be built, so this is no contract error. */
export function checkAddress(party: string): void {
  if (!StrKey.isValidEd25519PublicKey(party) && !StrKey.isValidContract(party)) {
    throw new TypeError(`${party} is not an account or contract address.`);
  }
}

export function checkJarId(generation: Generation, jarId: string): void {
  if (generation === "A") return;
  const valid =
    generation === "latest"
      ? /^@[a-z0-9_-]{3,32}$/.test(jarId)
      : jarId !== "" && Buffer.byteLength(jarId) <= 64;
  if (!valid) throw refusal("InvalidJarId");
}

export function checkSplits(generation: Generation, splits: Split[]): void {
  const invalid = (reason: Reason) => refusal(generation === "A" ? "InvalidSplits" : reason);
  if (splits.length === 0) throw invalid("SplitsEmpty");
  if (splits.length > 20) throw refusal("TooManyRecipients");
  if (splits.some(({ bps }) => bps < 1 || bps > WHOLE_BPS)) throw invalid("SplitOutOfRange");
  if (new Set(splits.map(({ to }) => to)).size < splits.length) throw refusal("DuplicateRecipient");
  const total = splits.reduce((sum, { bps }) => sum + bps, 0);
  if (total !== WHOLE_BPS) throw invalid("SplitSumNot100Pct");
}

export function checkAmount(generation: Generation, amount: bigint): void {
  const invalid = (reason: Reason) =>
    refusal(isAtLeast(generation, "v2") ? reason : "InvalidAmount");
  if (amount === 0n) throw invalid("AmountZero");
  if (amount < 0n) throw invalid("AmountNegative");
  if (amount > MAX_I128) throw invalid("AmountOverflow");
}

export function checkMessage(generation: Generation, message: string | Uint8Array): void {
  const bytes = Buffer.from(message);
  if (generation !== "A" && bytes.length > 280) throw refusal("MessageTooLong");
  if (generation === "latest" && (!isUtf8(bytes) || /(?!\n)\p{Cc}/u.test(bytes.toString()))) {
    throw refusal("InvalidMessage");
  }
}

export function checkFee(feeBps: number): void {
  if (feeBps > 500) throw refusal("FeeTooHigh");
}

export function checkBatchSize(size: number): void {
  if (size === 0) throw refusal("BatchEmpty");
  if (size > 10) throw refusal("BatchTooLarge");
}
