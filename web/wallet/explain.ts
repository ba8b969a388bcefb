import { contractErrorCode, hostError } from "../../src/chain/transactions/host-error.ts";
import { WalletError, type WalletFailure } from "./error.ts";

const TOO_SMALL = "That amount is too small to be split. Try a larger one.";
const TOO_LITTLE = "Your wallet holds too little USDC for this.";
const NO_ALLOWANCE = "The allowance is too small, or has expired.";
const BAD_SHARES = "The shares must each be above zero, and add up to 100%.";
export const NOTHING_MOVES = "All of this tip would go to your own wallet, so nothing would move.";
const JAR_TAKEN = "A jar with this name is already registered.";

const SPLITTER_ERRORS: Record<number, string> = {
  2: JAR_TAKEN,
  3: "This tip jar is not registered on the network.",
  4: BAD_SHARES,
  5: TOO_SMALL,
  6: "A jar can have at most 20 recipients.",
  7: "Each recipient can be named only once.",
  8: "The message is too long.",
  9: "The contract does not accept this name for a jar.",
  10: BAD_SHARES,
  11: BAD_SHARES,
  12: BAD_SHARES,
  13: "That is less than the smallest tip that this jar accepts.",
  16: "This membership has already ended.",
  18: "Nothing is held for this wallet.",
  22: TOO_LITTLE,
  24: NO_ALLOWANCE,
  27: TOO_SMALL,
  30: NOTHING_MOVES,
  31: "One of the recipients cannot be paid by this contract.",
  33: "Tips are paused for now. Try again later.",
  34: JAR_TAKEN,
  36: "The message holds characters that the contract does not accept.",
  39: "This jar is paused, and takes no tips for now.",
  41: "That is more than the largest tip that this jar accepts.",
  44: "This wallet is not allowed to do that.",
};

const TOKEN_ERRORS: Record<number, [WalletFailure, string]> = {
  9: ["contract", NO_ALLOWANCE],
  10: ["balance", TOO_LITTLE],
  11: ["no-trustline", "The issuer of USDC has frozen a wallet in this payment."],
  13: ["no-trustline", "A recipient has no USDC trustline yet, and so cannot be paid."],
};

const REJECTIONS: Record<string, [WalletFailure, string]> = {
  txInsufficientBalance: ["balance", "Your wallet has too little XLM to pay the network's fee."],
  txInsufficientFee: ["network", "The network is busy. Nothing was paid: try again in a moment."],
  txTooLate: ["network", "The network did not take this in time. Nothing was paid: try again."],
  txFailed: ["contract", "The network ran this and it failed. No USDC was moved: try again."],
  txBadSeq: ["network", "Your wallet has sent something else since. This was not sent: try again."],
  txBadAuth: [
    "wrong-network",
    "The signature does not fit. Check that your wallet is on the right network and account.",
  ],
};

/** Why a simulation failed. The token's numbers overlap the splitter's, so the source matters. */
export function contractRefusal(report: string, tokenId: string | null): WalletError {
  const outcome = hostError(report);
  if (outcome === undefined) {
    return new WalletError("network", "The Stellar network is busy. Try again in a moment.");
  }
  const code = contractErrorCode(outcome);
  const raisedByToken = report.includes(`contract:${tokenId ?? ""}, topics:[error, ${outcome}]`);
  if (code === undefined) return new WalletError("contract", "The contract could not do this.");
  const unknown = `The contract refused this, with its error number ${code}.`;
  if (raisedByToken) return new WalletError(...(TOKEN_ERRORS[code] ?? ["contract", unknown]));
  return new WalletError("contract", SPLITTER_ERRORS[code] ?? unknown, code);
}

/** Why the network did not run a signed transaction, from its result code. */
export function rejection(result: string): WalletError {
  const unknown = "The network turned this down. Nothing was paid.";
  return new WalletError(...(REJECTIONS[result] ?? ["network", unknown]));
}

/** Wallets throw plain objects, and agree on no code for a refusal. */
export function walletComplaint(thrown: unknown): WalletError {
  const { message = "It gave no reason." } = Object(thrown) as { message?: string };
  if (message.includes('does not support the "signMessage"')) {
    return new WalletError("wallet", "This wallet can pay, but cannot sign in. Pick another.");
  }
  // "No elements in sequence" is how xBull says that its window was closed.
  return /reject|declin|denied|cancel|closed|no elements in sequence/i.test(message)
    ? new WalletError("refused", "You declined this in your wallet, so nothing was sent.")
    : new WalletError("wallet", `Your wallet could not do this. ${message}`);
}
