import { pause } from "../app/pause.ts";
import { WalletError } from "./error.ts";
import { rpc } from "./relay.ts";

/** How long a transaction can run after the press that has it signed. */
export const LIFETIME_SECONDS = 180;
const POLL_INTERVAL_MS = 1500;

/** A signed transaction. It can be sent any number of times, and runs at most once. */
export interface Signed {
  envelope: string;
  hash: string;
  address: string;
  /** In Unix seconds. */
  expiresAt: number;
}

/** The ledger that a transaction ran in, or why it did not. */
export type Fate = { ledger: number } | { error: WalletError };

/** Asks until the fate is known, through any outage, and never sends. Undefined once aborted. */
export async function follow(signed: Signed, signal: AbortSignal): Promise<Fate | undefined> {
  while (!signal.aborted) {
    const fate = await fateOf(signed).catch(() => undefined);
    if (fate) return fate;
    await pause(POLL_INTERVAL_MS);
  }
  return undefined;
}

async function fateOf({ hash, expiresAt }: Signed): Promise<Fate | undefined> {
  const found = await rpc("getTransaction", { hash });
  const failure = (message: string) => ({ error: new WalletError("network", message) });
  if (found.ledger) {
    return (found.status as string) === "SUCCESS"
      ? { ledger: found.ledger }
      : failure("The network ran this and it failed. No USDC was moved: try again.");
  }
  // Only the node's own clock shows that it has seen every ledger in which this could have run.
  if (found.latestLedgerCloseTime <= expiresAt) return undefined;
  return found.oldestLedgerCloseTime <= expiresAt - LIFETIME_SECONDS
    ? failure("The network did not take this in time. Nothing was paid: try again.")
    : failure(
        "This was signed too long ago for us to learn whether it went through. Look in your wallet's history before you try again.",
      );
}
