import type { Generated, JSONColumnType } from "kysely";
import type { Split } from "../chain/contracts/tip-splitter.ts";
import type { Migration } from "../platform/database/migrate.ts";
import type { Sealed } from "../platform/secrets/vault.ts";
import type { Basis } from "./books/shares.ts";
import type { Jar } from "./jars/jar.ts";

export interface CreatorTable {
  /** The id of the creator's account. */
  id: string;
  /** The key of their tips and rollups. Never reused, so nobody inherits a deleted creator's. */
  book: Generated<number>;
  wallet: string;
  slug: string;
  /** Not unique: a rename on chain can move one creator to an id that another has claimed. */
  jarId: string;
  displayName: string | null;
  bio: string | null;
  avatarUrl: string | null;
  splits: JSONColumnType<Split[], string | undefined>;
  email: Sealed | null;
  emailVerifiedAt: Date | null;
  emailEnabled: Generated<boolean>;
  webhookEnabled: Generated<boolean>;
  /** Null for a placeholder. */
  claimedAt: Date | null;
  createdAt: Date;
  updatedAt: Date;
}

interface TipTable {
  /** Identifies and orders the tip. An imported one has a made-up id within its ledger. */
  eventId: string;
  /** The id that an imported tip had, and that callers still see. */
  importedId: string | null;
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
  /** Null for the token that totals count. */
  otherToken: string | null;
  amount: bigint;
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
}

interface Tally {
  book: number;
  tipCount: number;
  amount: bigint;
}

interface Payout {
  payee: string;
  paid: bigint;
  held: bigint;
}

declare module "../platform/database/database.ts" {
  interface Tables {
    creators: CreatorTable;
    slugHolds: { slug: string; previousOwner: string | null; releasedAt: Date };
    jars: Jar;
    tips: TipTable;
    /** `byBreakdown` and its like count the tips of each basis. */
    bookTotals: Tally &
      Record<`by${Capitalize<Basis>}`, number> & { fees: bigint; supporters: number };
    bookDays: Tally & { day: Date };
    bookSupporters: Tally & { supporter: string };
    bookCollaborators: Payout & { book: number };
    bookOtherTokens: Tally & { token: string };
    /** What the chain paid a wallet, claimed jar or not. `otherToken` is "" for the main token. */
    earnings: Payout & { jarId: string; otherToken: string };
  }
}

// Tips and rollups have no foreign keys: checking one costs more than writing the row.
export const tipsMigration: Migration = {
  name: "tips",
  statements: `
    create table creators (
      id text collate "C" primary key references accounts on delete cascade,
      book integer generated always as identity unique,
      wallet text collate "C" not null unique,
      slug text collate "C" not null unique,
      jar_id text collate "C" not null,
      display_name text,
      bio text,
      avatar_url text,
      splits jsonb not null default '[]',
      email text,
      email_verified_at timestamptz,
      email_enabled boolean not null default true,
      webhook_enabled boolean not null default true,
      claimed_at timestamptz,
      created_at timestamptz not null,
      updated_at timestamptz not null
    );
    create index creators_by_jar on creators (jar_id);

    create table slug_holds (
      slug text collate "C" primary key,
      previous_owner text collate "C" references creators on delete set null,
      released_at timestamptz not null
    );
    create index slug_holds_by_owner on slug_holds (previous_owner);

    create table jars (
      id text collate "C" primary key,
      event_id text collate "C" not null,
      owner text collate "C",
      owner_read_at integer,
      owner_assumed_from text collate "C",
      past_owners jsonb not null,
      splits jsonb,
      splits_since text collate "C" not null,
      splits_read_at integer,
      splits_assumed_from text collate "C"
    );

    create table tips (
      ledger_at timestamptz not null,
      ledger integer not null,
      book integer,
      message_hidden boolean not null default false,
      event_id text collate "C" primary key,
      imported_id text collate "C",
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
      where book is not null and other_token is null;
    create index tips_unclaimed on tips (unclaimed_jar) where unclaimed_jar is not null;
    create unique index tips_imported on tips (imported_id) where imported_id is not null;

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
    ) with (fillfactor = 50)`,
};
