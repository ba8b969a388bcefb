import type { Generated, JSONColumnType } from "kysely";
import type { Split } from "../../chain/contracts/tip-splitter.ts";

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
  /** Null for a placeholder. */
  claimedAt: Date | null;
  renamedAt: Date | null;
  createdAt: Date;
  updatedAt: Date;
}

declare module "../../platform/database/database.ts" {
  interface Tables {
    creators: CreatorTable;
    slugHolds: { slug: string; previousOwner: string | null; releasedAt: Date };
  }
}

export const creatorsSchema = `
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
    claimed_at timestamptz,
    renamed_at timestamptz,
    created_at timestamptz not null,
    updated_at timestamptz not null
  );
  create index creators_by_jar on creators (jar_id);
  create index creators_unclaimed on creators (book) where claimed_at is null;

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
  )`;
