import type { Generated } from "kysely";
import type { ChargeRecord, MandateRecord } from "./mandates/mandate.ts";
import type { Schedule } from "./schedules/schedule.ts";

/** What keeps the collector from every charge. */
export const PROBLEMS = [
  "rpc_unavailable",
  "unfunded",
  "fee_budget_spent",
  "transaction_rejected",
  "internal_error",
] as const;

export type Problem = (typeof PROBLEMS)[number];

export interface CollectorTransaction {
  hash: string;
  envelope: string;
  afterLedger: number;
  expiresAt: Date;
  scheduleId: bigint;
  /** The merchant whose share of the fee budget it uses. */
  jarOwner: string | null;
  /** The schedule's newest event when this was signed. */
  scheduleEventId: string;
  /** In stroops: the most that it can cost, and once settled, what it did. */
  fee: bigint;
  signedAt: Date;
  settled: Generated<boolean>;
}

declare module "../platform/database/database.ts" {
  interface Tables {
    /** `seq` orders lists. `expiresAt` is `deadlineOf` the mandate, and `weight` is `weightOf` it. */
    mandates: MandateRecord & { seq: Generated<number>; expiresAt: Date | null; weight: number };
    charges: ChargeRecord & { seq: Generated<number> };
    schedules: Schedule;
    collectorTransactions: CollectorTransaction;
    /** At most one row. `balance` is what the account can spend, in stroops. */
    collectorStatus: {
      address: string;
      balance: bigint | null;
      problem: Problem | null;
      reportedAt: Date;
    };
  }
}

export const billingSchema = `
  create table mandates (
    seq bigint generated always as identity,
    id text collate "C" primary key,
    merchant text collate "C" not null references creators on delete cascade,
    status text collate "C" not null,
    is_membership boolean not null,
    jar_id text collate "C" not null,
    jar_owner text collate "C" not null,
    payer text collate "C",
    amount numeric not null,
    period_ledgers bigint,
    period_seconds bigint,
    max_charges integer,
    ends_at timestamptz,
    expires_at timestamptz,
    allowance_expires_at timestamptz,
    description text,
    metadata jsonb not null,
    success_url text,
    cancel_url text,
    reference text collate "C" not null unique,
    idempotency_key text collate "C",
    request_digest text,
    schedule_id numeric,
    activated_by text collate "C",
    charges_paid integer not null,
    sequence integer not null,
    created_at timestamptz not null
  );
  create index mandates_by_merchant on mandates (merchant, seq);
  create index mandates_by_status on mandates (merchant, status, seq);
  create unique index mandates_by_key on mandates (merchant, idempotency_key)
    where idempotency_key is not null;
  create unique index mandates_by_schedule on mandates (schedule_id)
    where schedule_id is not null;
  create index mandates_active on mandates (jar_id) where status = 'active';
  create index mandates_expiring on mandates (expires_at) where expires_at is not null;

  create table charges (
    seq bigint generated always as identity,
    id text collate "C" primary key,
    mandate_id text collate "C" not null references mandates on delete cascade,
    merchant text collate "C" not null,
    status text collate "C" not null,
    payer text collate "C",
    amount numeric not null,
    attempts integer not null,
    due_at timestamptz,
    tx_hash text,
    failure_code text
  );
  create index charges_by_merchant on charges (merchant, seq);
  create index charges_by_status on charges (merchant, status, seq);
  create index charges_by_mandate on charges (mandate_id, seq);
  create unique index charges_open on charges (mandate_id)
    where status in ('scheduled', 'failed');

  create table schedules (
    id numeric primary key,
    event_id text collate "C" not null,
    supporter text collate "C" not null,
    jar_id text collate "C" not null,
    jar_owner text collate "C",
    amount numeric not null,
    message text not null,
    period_ledgers bigint not null,
    period_seconds bigint not null,
    next_due_ledger bigint not null,
    cancelled boolean not null,
    may_join boolean not null,
    collecting boolean not null,
    collect_from bigint not null,
    failures integer not null,
    held_by text
  );
  create index schedules_by_supporter on schedules (supporter, jar_id);
  create index schedules_due on schedules (collect_from) where collecting;
  create index schedules_held on schedules (held_by) where collecting and held_by is not null;

  create table collector_transactions (
    hash text collate "C" primary key,
    envelope text not null,
    after_ledger integer not null,
    expires_at timestamptz not null,
    schedule_id numeric not null,
    schedule_event_id text collate "C" not null,
    fee numeric not null,
    signed_at timestamptz not null,
    settled boolean not null default false
  );
  -- The network takes one transaction from an account at a time, whichever process signs it.
  create unique index collector_transactions_open on collector_transactions (settled)
    where not settled;
  create index collector_transactions_by_time on collector_transactions (signed_at);

  create table collector_status (
    address text not null,
    balance numeric,
    problem text,
    reported_at timestamptz not null
  );
  create unique index collector_status_alone on collector_status ((true))`;
