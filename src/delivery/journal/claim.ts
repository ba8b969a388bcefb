import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import type { Content } from "../channel.ts";
import type { Destination } from "../sender.ts";
import { wants, type ChannelChoices } from "../preferences/wanted.ts";
import type { ChannelName } from "../schema.ts";

/** A leased delivery, with its event and with its endpoint as it is now. */
export interface Claim extends Content {
  eventSeq: number;
  endpointId: number;
  /** The `eventSeq` that its batch starts at, if the endpoint takes batches. */
  batchSeq: number | null;
  /** The lease's token: every change of the row raises it. */
  version: number;
  attempts: number;
  /** The event's, which need not be the endpoint's. */
  product: string;
  recipient: string;
  /** Null when the endpoint or the event has been deleted, or the owner no longer wants it there. */
  destination: Destination | null;
  failing: boolean;
  /** Given only while its endpoint is paused. */
  queuedAt: Date | null;
  notBefore: Date | null;
}

export type Sendable = Claim & { destination: Destination };

/** What goes out together: one delivery, or the members of a batch, oldest first. */
export type Send<Member extends Claim = Claim> = [Member, ...Member[]];

export interface ClaimRequest {
  channel: ChannelName;
  leaseMs: number;
  /** Endpoints take turns in the order of their ids, starting after this one. */
  afterEndpoint: number;
  slots: number;
  /** How many of `slots` may go to endpoints that are failing. */
  failingSlots: number;
  /** The slots that one endpoint may hold, over all processes. */
  usualCap: number;
  /** The sends that a failing endpoint may have leased. */
  failingCap: number;
  /** In place of `usualCap`: the sends that these endpoints may have leased. */
  caps: Record<number, number>;
  /** Who gets the odd slot where new events and retries share an endpoint's room. */
  retriesFirst: boolean;
}

type EndpointNow = Destination &
  ChannelChoices &
  Pick<Claim, "failing" | "notBefore"> & { confirmed: boolean };

type Row = Claim & { endpoint: EndpointNow | null };

/** A slot is one request, or ten events of a batch, which bounds memory. The claim counts alike. */
export function slotsOf(send: Send): number {
  return Math.ceil(send.length / 10);
}

/** Leases ready deliveries. A lease runs on the database's clock, which all processes share. */
export async function claimReady(db: Db, request: ClaimRequest): Promise<Send[]> {
  const { channel, leaseMs, afterEndpoint, slots, failingSlots, usualCap, failingCap } = request;
  const { rows } = await sql<Row>`
    select * from claim_deliveries(
      ${channel}, ${leaseMs}, ${afterEndpoint}, ${slots}, ${failingSlots},
      ${usualCap}, ${failingCap}, ${JSON.stringify(request.caps)}, ${request.retriesFirst}
    )`.execute(db.withoutPlugins());

  const endpoints = new Map<number, EndpointNow>();
  const sends: Send[] = [];
  for (const row of rows) {
    if (row.endpoint) {
      row.endpoint.notBefore &&= new Date(row.endpoint.notBefore);
      row.endpoint.previousSecretUntil &&= new Date(row.endpoint.previousSecretUntil);
      endpoints.set(row.endpointId, row.endpoint);
      continue;
    }
    const claim = claimOf(row, endpoints.get(row.endpointId), channel);
    const last = sends.at(-1);
    const isSameBatch =
      last?.[0].endpointId === claim.endpointId && last[0].batchSeq === claim.batchSeq;
    if (isSameBatch && claim.batchSeq !== null) last.push(claim);
    else sends.push([claim]);
  }
  for (const send of sends) send.sort((a, b) => a.eventSeq - b.eventSeq);
  return sends;
}

function claimOf(row: Row, endpoint: EndpointNow | undefined, channel: ChannelName): Claim {
  const { eventSeq, endpointId, batchSeq, version, attempts, queuedAt } = row;
  const { eventId, eventType, product, recipient, payload } = row;
  const isWanted = eventType && endpoint?.confirmed && wants(endpoint, eventType, channel);
  return {
    eventSeq,
    endpointId,
    batchSeq,
    version,
    attempts,
    queuedAt,
    eventId,
    eventType,
    product,
    recipient,
    payload,
    destination: isWanted ? endpoint : null,
    failing: endpoint?.failing ?? false,
    notBefore: endpoint?.notBefore ?? null,
  };
}

/** Makes ready the waiting deliveries whose time has come. */
export async function releaseDue(db: Db, now: Date, limit: number): Promise<number> {
  const { numAffectedRows } = await sql`
    update deliveries set state = 'ready', backlog = true, version = version + 1
    where ctid = any(array(
      select ctid from deliveries where state = 'waiting' and due_at <= ${now}
      order by due_at limit ${limit}
      for update skip locked
    ))`.execute(db);
  return Number(numAffectedRows);
}
