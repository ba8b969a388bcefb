import type { RecurringEvent } from "../../chain/contracts/recurring.ts";
import type { TipSplitterEvent } from "../../chain/contracts/tip-splitter.ts";
import type { NewEvent } from "../../delivery/events.ts";
import type { Db } from "../../platform/database/database.ts";
import type { NewTip } from "../books/record.ts";
import type { Claimant } from "../creators/claimants.ts";

export type FollowedEvent = TipSplitterEvent | RecurringEvent;

export type BookedTip = NewTip & { creator: Claimant | undefined };

/** Another product on the same contract, whose work commits with each page of tips. */
export interface Rider {
  /** Runs outside the transaction. Answers undefined for a page that holds nothing of its own. */
  prepare(events: FollowedEvent[], signal: AbortSignal): Promise<Settle | undefined>;
}

/** Runs under `lockBooks`, once the page's jars are stored. It is shown each tip once, ever. */
export type Settle = (tx: Db, tips: BookedTip[], now: Date) => Promise<Settlement>;

export interface Settlement {
  /** They count in the books, but are neither announced as tips nor shown in public. */
  payments: BookedTip[];
  product: string;
  /** The indexer publishes them, since that has to come last. */
  events: NewEvent[];
}
