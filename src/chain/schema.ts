import type { Generated } from "kysely";

/** A source, and how far the follower has read it. */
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
  /** The number of the last page that the follower appended to the log. */
  lastPage: Generated<number>;
}

interface ConsumerTable {
  stream: string;
  name: string;
  /** The producer whose pages it reads. */
  reads: string;
  /** The number of the last page that it committed. */
  cursor: Generated<number>;
  /**
   * Counts its commits, so that of two processes with the same work only one commits. It also
   * numbers the pages that it derives.
   */
  version: Generated<number>;
  leaseHolder: string | null;
  leasedUntil: Date | null;
  lastError: string | null;
}

interface LogTable {
  stream: string;
  /** `follower`, or the name of the consumer that derived the page. */
  producer: string;
  page: number;
  firstLedger: number;
  firstClosedAt: Date;
  /** A JSON array. */
  entries: string;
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
    chainConsumers: ConsumerTable;
    chainLog: LogTable;
    setAsideEvents: {
      stream: string;
      consumer: string;
      id: string;
      event: string;
      /** Null in rows from release 0.1.0. */
      ledger: number | null;
      /** Null for an event that does not decode. */
      keys: string[] | null;
      reason: string;
    };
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
