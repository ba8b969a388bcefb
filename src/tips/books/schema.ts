import type { Generated } from "kysely";
import type { Basis } from "../../payments/shares.ts";

interface TipTable {
  /** Identifies and orders the tip. An imported one has a made-up id within its ledger. */
  eventId: string;
  /** The id that callers see instead: an imported tip's old one, or one from `matchPastTips`. */
  publicId: string | null;
  ledger: number;
  ledgerAt: Date;
  txHash: string;
  /** The jar as it was named and owned at the time. The owner is null if the chain knew none. */
  jarId: string;
  jarOwner: string | null;
  book: number | null;
  /** While the tip has no book: the id, after renames, of the jar whose claimant may adopt it. */
  unclaimedJar: string | null;
  supporter: string;
  asset: string;
  /** As the contract announced it. What moved, and so counts, is `amount` less `kept`. */
  amount: bigint;
  kept: Generated<bigint>;
  fee: bigint;
  /**
   * `paid` and `held` run parallel to `payees`; `held` is null when nothing went to escrow.
   * They are text because the driver reads `numeric[]` as floats.
   */
  payees: string[];
  paid: string[];
  held: string[] | null;
  basis: Basis;
  message: string;
  messageHidden: Generated<boolean>;
  /** It paid for something. It counts like any tip, but only its creator sees it. */
  payment: Generated<boolean>;
}

interface Tally {
  book: number;
  asset: string;
  tipCount: number;
  amount: bigint;
}

interface Payout {
  payee: string;
  asset: string;
  paid: bigint;
  held: bigint;
}

declare module "../../platform/database/database.ts" {
  interface Tables {
    tips: TipTable;
    /** The tips of contracts that were followed before. No rollup counts them. */
    pastTips: TipTable & { contractId: string; retiredAt: Date };
    /** `byBreakdown` and its like count the tips of each basis. */
    bookTotals: Tally &
      Record<`by${Capitalize<Basis>}`, number> & { fees: bigint; supporters: number };
    bookDays: Tally & { day: Date };
    bookSupporters: Tally & { supporter: string };
    bookCollaborators: Payout & { book: number };
    /** What the chain paid a wallet, claimed jar or not. */
    earnings: Payout & { jarId: string };
  }
}

// Tips and rollups have no foreign keys: checking one costs more than writing the row.
export const booksSchema = `
  create table tips (
    ledger_at timestamptz not null,
    ledger integer not null,
    book integer,
    message_hidden boolean not null default false,
    payment boolean not null default false,
    event_id text collate "C" primary key,
    public_id text collate "C",
    tx_hash text not null,
    jar_id text collate "C" not null,
    jar_owner text collate "C",
    unclaimed_jar text collate "C",
    supporter text collate "C" not null,
    other_token text collate "C",
    amount numeric not null,
    fee numeric not null,
    basis text collate "C" not null,
    payees text[] collate "C" not null,
    paid text[] not null,
    held text[],
    message text not null
  );
  create index tips_by_book on tips (book, event_id)
    where book is not null and other_token is null and not payment;
  create index payments_by_book on tips (book, event_id)
    where book is not null and other_token is null and payment;
  create index tips_unclaimed on tips (unclaimed_jar) where unclaimed_jar is not null;
  create unique index tips_by_public_id on tips (public_id) where public_id is not null;

  create table past_tips (contract_id text not null, retired_at timestamptz not null, like tips);
  create index past_tips_by_event on past_tips (event_id);

  -- Rollup pages keep room for the next version of each row, so that an update writes no index.
  create table book_totals (
    book integer primary key,
    tip_count bigint not null,
    supporters bigint not null,
    by_breakdown bigint not null,
    by_splits bigint not null,
    by_transfers bigint not null,
    by_estimate bigint not null,
    by_unknown bigint not null,
    amount numeric not null,
    fees numeric not null
  ) with (fillfactor = 50);

  create table book_days (
    book integer not null,
    day date not null,
    tip_count bigint not null,
    amount numeric not null,
    primary key (book, day)
  ) with (fillfactor = 50);

  create table book_supporters (
    tip_count bigint not null,
    book integer not null,
    supporter text collate "C" not null,
    amount numeric not null,
    primary key (book, supporter)
  );
  create index book_supporters_ranked on book_supporters (book, amount desc, supporter);

  create table book_collaborators (
    book integer not null,
    payee text collate "C" not null,
    paid numeric not null,
    held numeric not null,
    primary key (book, payee)
  ) with (fillfactor = 50);

  create table book_other_tokens (
    book integer not null,
    token text collate "C" not null,
    tip_count bigint not null,
    amount numeric not null,
    primary key (book, token)
  ) with (fillfactor = 50);

  create table earnings (
    payee text collate "C" not null,
    jar_id text collate "C" not null,
    other_token text collate "C" not null,
    paid numeric not null,
    held numeric not null,
    primary key (payee, jar_id, other_token)
  ) with (fillfactor = 50)`;
