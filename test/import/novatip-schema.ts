/** Novatip's tables, as its first version made them. */
export const FIRST_SCHEMA = `
  create table "Creator" (
    id text primary key,
    "walletAddress" text not null unique,
    slug text not null unique,
    "jarId" text not null unique,
    "displayName" text,
    bio text,
    "avatarUrl" text,
    splits jsonb not null default '[]',
    "createdAt" timestamp(3) not null default '2026-01-01',
    "updatedAt" timestamp(3) not null default '2026-01-02'
  );
  create table "Tip" (
    id text primary key,
    "txHash" text not null unique,
    ledger integer not null,
    "ledgerAt" timestamp(3) not null default '2026-03-01 23:30:00.123',
    "fromAddress" text not null,
    amount text not null,
    message varchar(280) not null default '',
    "creatorId" text references "Creator" on delete set null,
    "createdAt" timestamp(3) not null default '2026-03-02'
  );
  create table "Webhook" (
    id text primary key,
    "creatorId" text not null references "Creator" on delete cascade,
    url text not null,
    secret text not null,
    enabled boolean not null default true,
    "createdAt" timestamp(3) not null default '2026-02-01',
    "updatedAt" timestamp(3) not null default '2026-02-02'
  );
  create type "NotificationType" as enum ('TIP_RECEIVED', 'WEBHOOK_FAILED');
  create table "Notification" (
    id text primary key,
    "creatorId" text not null references "Creator" on delete cascade,
    type "NotificationType" not null default 'TIP_RECEIVED',
    payload jsonb not null,
    "sentAt" timestamp(3),
    "createdAt" timestamp(3) not null default '2026-03-02'
  );
  create table "IndexerCursor" (
    id integer primary key default 1,
    "lastLedger" integer not null,
    "updatedAt" timestamp(3) not null default '2026-03-02'
  );`;

export const LATEST_SCHEMA = `${FIRST_SCHEMA}
  alter table "Creator" add email text, add "emailVerifiedAt" timestamp(3),
    add "emailEnabled" boolean not null default true,
    add "webhookEnabled" boolean not null default true;
  alter table "Tip" add "messageHidden" boolean not null default false, add "jarId" text;
  alter table "Notification" add "readAt" timestamp(3);
  create table "ReleasedSlug" (
    slug text primary key,
    "previousOwnerId" text references "Creator" on delete set null,
    "releasedAt" timestamp(3) not null
  );`;
