import type { Generated } from "kysely";

export interface StreamTable {
  name: string;
  contractId: string;
  createdAt: Date;
  /** Where following resumes. Null until the first page. */
  cursor: string | null;
  leaseHolder: string | null;
  leasedUntil: Date | null;
  /** The last ledger that is wholly read. While the contract is quiet, it runs ahead of `cursor`. */
  cursorLedger: number | null;
  /** Exact at the head, and reckoned back from the head while behind. */
  cursorClosedAt: Date | null;
  headLedger: number | null;
  polledAt: Date | null;
  lastError: string | null;
  undecodedEvents: Generated<number>;
}

declare module "../platform/database/database.ts" {
  interface Tables {
    chainStreams: StreamTable;
    chainGaps: {
      stream: string;
      fromLedger: number;
      toLedger: number;
      foundAt: Date;
      /** When the operator gave up on reading these ledgers. */
      acceptedAt: Date | null;
    };
    undecodedEvents: { stream: string; id: string; event: string; reason: string };
  }
}

export const chainSchema = `
  create table chain_streams (
    name text primary key,
    contract_id text not null,
    created_at timestamptz not null,
    cursor text,
    lease_holder text,
    leased_until timestamptz,
    cursor_ledger integer,
    cursor_closed_at timestamptz,
    head_ledger integer,
    polled_at timestamptz,
    last_error text,
    undecoded_events integer not null default 0
  );

  create table chain_gaps (
    stream text not null references chain_streams on delete cascade,
    from_ledger integer not null,
    to_ledger integer not null,
    found_at timestamptz not null,
    primary key (stream, from_ledger, to_ledger)
  );

  create table undecoded_events (
    stream text not null references chain_streams on delete cascade,
    id text collate "C" not null,
    event text not null,
    reason text not null,
    primary key (stream, id)
  )`;
