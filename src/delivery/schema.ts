import type { Generated } from "kysely";
import type { Sealed } from "../platform/secrets/vault.ts";

export const CHANNEL_NAMES = ["webhook", "email", "sms"] as const;

export type ChannelName = (typeof CHANNEL_NAMES)[number];

/** A body other than the event's own JSON. */
export type WebhookFormat = "discord" | "slack";

/** `owner` asked for it; `gone` said that it no longer exists; `failing` has done nothing else for days. */
export const PAUSE_REASONS = ["owner", "gone", "failing"] as const;

/**
 * `ready` may be claimed, or is under a lease. `waiting` becomes ready at `dueAt`. `held` joins a
 * digest at `dueAt`, and is then `digested`: it shares the fate of the event `digestSeq`.
 */
export type DeliveryState = "ready" | "waiting" | "held" | "digested" | "delivered" | "failed";

export type WaitReason = "retry" | "paused" | "rate_limited" | "quiet_hours" | "provider";

export const FAILURE_REASONS = [
  "max_attempts_exhausted",
  "permanent_error",
  "invalid_recipient",
  "unreadable",
  "expired",
  // The channel is not configured.
  "no_adapter",
  // The destination is gone, or its owner has switched the channel off since.
  "skipped",
] as const;

export type FailureReason = (typeof FAILURE_REASONS)[number];

export interface EndpointTable {
  id: Generated<number>;
  publicId: string;
  product: string;
  recipient: string;
  /** The owner's other name: a webhook also gets the events that are addressed to this wallet. */
  wallet: string | null;
  channel: ChannelName;
  address: Sealed;
  secret: Sealed | null;
  /** Signs beside `secret` until `previousSecretUntil`. */
  previousSecret: Sealed | null;
  previousSecretUntil: Date | null;
  /** A digest of the request that set `secret`, if it had an `Idempotency-Key`. */
  secretRequest: string | null;
  /** A JSON object, by lower-case name, that is sent with each request. */
  headers: Sealed | null;
  format: WebhookFormat | null;
  /** Gets one request at a time, in the order of commits. A failure holds the rest. */
  ordered: Generated<boolean>;
  /** The most events in one request. Null sends each event as its own body. */
  batchSize: number | null;
  eventTypes: string[];
  /** Gets an event only when the recipient's other destinations have failed it. */
  fallback: Generated<boolean>;
  /** Nothing is queued for an endpoint that is not. */
  confirmed: Generated<boolean>;
  /** When the inbox's owner stopped our mail. It is unconfirmed until they confirm it again. */
  unsubscribedAt: Date | null;
  /** The product whose feed and mail tell the owner when it fails, if not its own. */
  noticesVia: string | null;
  pausedBy: (typeof PAUSE_REASONS)[number] | null;
  notBefore: Date | null;
  failingSince: Date | null;
  failureNoticedAt: Date | null;
  failingAlertedAt: Date | null;
  gaveUpAlertedAt: Date | null;
  createdAt: Date;
  updatedAt: Date;
}

declare module "../platform/database/database.ts" {
  interface Tables {
    events: {
      seq: number;
      createdAt: Date;
      product: string;
      recipient: string;
      type: string;
      id: string;
      payload: string;
    };
    endpoints: EndpointTable;
    deliveries: {
      eventSeq: number;
      queuedAt: Date;
      dueAt: Date;
      leasedUntil: Date | null;
      settledAt: Date | null;
      digestSeq: number | null;
      /** The range of `eventSeq` that its batch spans, from its first claim until it settles. */
      batch: string | null;
      endpointId: number;
      version: Generated<number>;
      attempts: Generated<number>;
      /** Ready again, after a wait or a requeue. Such rows get half of their endpoint's room. */
      backlog: Generated<boolean>;
      channel: ChannelName;
      state: Generated<DeliveryState>;
      reason: WaitReason | FailureReason | null;
      lastError: string | null;
    };
    channelProblems: { channel: ChannelName; problem: string; since: Date };
    attempts: {
      id: Generated<number>;
      eventSeq: number | null;
      attemptedAt: Date;
      endpointId: number;
      durationMs: number;
      number: number;
      statusCode: number | null;
      success: boolean;
      response: string | null;
      /** How many events the request had, if several. `eventSeq` is then the first. */
      batchSize: number | null;
    };
  }
}

// The tables that grow with each event have no foreign keys: checking one costs more than the row.
export const deliverySchema = `
  create table event_counter (last_seq bigint not null);
  insert into event_counter values (0);

  create table events (
    seq bigint primary key,
    created_at timestamptz not null,
    product text collate "C" not null,
    recipient text collate "C" not null,
    type text collate "C" not null,
    id text collate "C" not null,
    payload text not null
  );
  create index events_by_recipient on events (recipient, seq);

  create table endpoints (
    id integer generated always as identity primary key,
    public_id text collate "C" not null unique,
    product text collate "C" not null,
    recipient text collate "C" not null,
    channel text collate "C" not null,
    address text not null,
    secret text,
    previous_secret text,
    previous_secret_until timestamptz,
    format text,
    event_types text[] collate "C" not null,
    fallback boolean not null default false,
    confirmed boolean not null default true,
    notices_via text,
    paused_by text,
    not_before timestamptz,
    failing_since timestamptz,
    failure_noticed_at timestamptz,
    created_at timestamptz not null,
    updated_at timestamptz not null
  );
  create index endpoints_by_recipient on endpoints (recipient, product);

  -- A first lease changes no indexed column, and pages keep room for it, so it writes no index.
  -- Settling does, so the key's pages keep room for a second entry of each row.
  create table deliveries (
    event_seq bigint not null,
    queued_at timestamptz not null,
    due_at timestamptz not null,
    leased_until timestamptz,
    settled_at timestamptz,
    digest_seq bigint,
    endpoint_id integer not null,
    version integer not null default 0,
    attempts smallint not null default 0,
    backlog boolean not null default false,
    channel text collate "C" not null,
    state text collate "C" not null default 'ready',
    reason text,
    last_error text,
    primary key (event_seq, endpoint_id) with (fillfactor = 45)
  ) with (
    fillfactor = 60,
    autovacuum_vacuum_scale_factor = 0.01,
    autovacuum_vacuum_threshold = 10000
  );
  create index deliveries_ready on deliveries (channel, endpoint_id, backlog, event_seq)
    where state = 'ready';
  create index deliveries_waiting on deliveries (due_at) where state = 'waiting';
  create index deliveries_stuck on deliveries (endpoint_id, state, event_seq)
    where state in ('waiting', 'held', 'failed');
  create index deliveries_held on deliveries (due_at) where state = 'held';
  create index deliveries_settled on deliveries (state, settled_at) where settled_at is not null;

  create table channel_problems (
    channel text primary key,
    problem text not null,
    since timestamptz not null
  );

  create table attempts (
    id bigint generated always as identity,
    event_seq bigint,
    attempted_at timestamptz not null,
    endpoint_id integer not null,
    duration_ms integer not null,
    number smallint not null,
    status_code smallint,
    success boolean not null,
    response text,
    primary key (endpoint_id, id)
  );
  create index attempts_failed on attempts (endpoint_id, id) where not success;
  create index attempts_by_age on attempts (success, attempted_at)`;
