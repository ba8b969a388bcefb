import type { Transaction } from "@stellar/stellar-sdk/base";
import { Api } from "@stellar/stellar-sdk/rpc";
import { pause } from "../app/pause.ts";
import { WalletError } from "./error.ts";
import { rejection } from "./explain.ts";
import { node, unreachable } from "./simulate.ts";

/** How long the visitor has to approve. */
export const LIFETIME_SECONDS = 180;
const POLL_INTERVAL_MS = 1500;
/** Longer than a transaction lives, so that only an outage leaves its end unknown. */
const MOST_POLLS = 160;

/** In Unix seconds. Of the small answers, only this one has the time on every version of RPC. */
export async function chainTime(): Promise<number> {
  const { latestLedgerCloseTime } = await node.getTransaction("0".repeat(64)).catch(unreachable);
  return unixSeconds(latestLedgerCloseTime);
}

/** Sends a signed transaction, and waits until it has run or no longer can. */
export async function submit(
  signed: Transaction,
  { isResumed = false } = {},
): Promise<Api.GetSuccessfulTransactionResponse> {
  const hash = Array.from(signed.hash(), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const expiresAt = Number(signed.timeBounds?.maxTime);
  let isAccepted = false;
  let mayHaveArrived = isResumed;

  for (let polls = 0; polls < MOST_POLLS; polls++) {
    if (!isAccepted) {
      // The same envelope can be sent any number of times, and runs at most once.
      const sent = await node.sendTransaction(signed).catch(() => undefined);
      const reason = sent?.status === "ERROR" && (sent.errorResult?.result.type ?? "unknown");
      // A copy that ran, though its answer was lost, has used up the sequence number.
      if (reason && reason !== "txBadSeq" && !mayHaveArrived) throw rejection(reason);
      mayHaveArrived ||= sent === undefined;
      isAccepted = sent !== undefined && sent.status !== "TRY_AGAIN_LATER";
    }

    const found = await node.getTransaction(hash).catch(() => undefined);
    if (found?.status === Api.GetTransactionStatus.SUCCESS) return found;
    if (found?.status === Api.GetTransactionStatus.FAILED) throw rejection("txFailed");
    if (found && unixSeconds(found.latestLedgerCloseTime) > expiresAt) {
      const isRemembered = unixSeconds(found.oldestLedgerCloseTime) <= expiresAt - LIFETIME_SECONDS;
      if (isRemembered) throw rejection("txTooLate");
      throw new WalletError(
        "forgotten",
        "This was signed too long ago for us to learn whether it went through. Look in your wallet's history and at your memberships before you try again.",
      );
    }
    await pause(POLL_INTERVAL_MS);
  }
  throw new WalletError(
    "unconfirmed",
    "We could not learn whether this went through. Look in your wallet's history before you try again.",
  );
}

/** RPC sends a string where the SDK's types promise a number. */
function unixSeconds(time: number | string): number {
  return Number(time);
}
