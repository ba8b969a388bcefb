import { sql } from "kysely";
import { z } from "zod";
import type { NewEvent } from "../../delivery/events.ts";
import { ENDPOINT_FAILED, type EndpointNotice } from "../../delivery/endpoints/health.ts";
import { USDC } from "../../payments/assets.ts";
import type { Db } from "../../platform/database/database.ts";
import { rowSet } from "../../platform/database/row-set.ts";
import type { Claimant } from "../creators/claimants.ts";
import { announcement } from "../announcement.ts";
import { markEachRead } from "../notifications/mark-read.ts";
import { copyTable, type ImportContext } from "./context.ts";
import { localCreators, newOrChanged, recordCopies, type Versioned } from "./copies.ts";
import { STROOPS } from "./totals.ts";

interface OldNotification extends Versioned {
  creatorId: string;
  type: string;
  payload: unknown;
  createdAt: string;
  readAt: string | null;
  sentAt: string | null;
  tipId: string | null;
}

/** `localId` is the event's `seq`. */
type Copy = OldNotification & { event: NewEvent; localId?: string };

const tipPayload = z.object({
  from: z.string(),
  amount: z.coerce.string().regex(STROOPS).transform(BigInt),
  message: z.string().catch(""),
  ledger: z.number().catch(0),
  timestamp: z.iso.datetime({ offset: true }).optional().catch(undefined),
  txHash: z.string().catch(""),
});

const failurePayload = z.object({
  webhookId: z.string(),
  statusCode: z.int().nullable().catch(null),
});

/** They become events with no deliveries, so that not even an unsent one is ever sent. */
export async function importNotifications(context: ImportContext): Promise<void> {
  const { source, report } = context;
  const select = `
    select *, case when "readAt" is null then 'unread' else 'read' end as version from (
      select "Notification".id, "Notification"."creatorId", type, payload, "Tip".id as "tipId",
        "Notification"."createdAt", "sentAt", ${source.optional("Notification", "readAt")}
      from "Notification" left join "Tip" on "txHash" = payload ->> 'txHash'
    ) notifications order by "createdAt", id`;
  const copy = { table: "Notification", what: "notifications", select };
  await copyTable<OldNotification>(context, copy, async (tx, rows) => {
    const changed = await newOrChanged(tx, "notification", await notAnnouncedHere(tx, rows));
    const ownerIds = changed.map(({ creatorId }) => creatorId);
    const owners = await localCreators(tx, ownerIds);
    const copies = changed.flatMap((row) => {
      const owner = owners.get(row.creatorId);
      const event = owner && eventOf(row, owner);
      if (owner && !event) report.note(`notification ${row.id}`, "was left out: it is malformed");
      return event ? { ...row, event } : [];
    });
    const fresh = copies.filter(({ localId }) => localId === undefined);
    const first = await storeEvents(tx, fresh);
    for (const [index, each] of fresh.entries()) each.localId = String(first + index);
    const marks = copies.flatMap(({ event: { recipient }, localId, readAt }) =>
      readAt === null ? [] : { recipient, seq: Number(localId), readAt },
    );
    await markEachRead(tx, marks);
    await recordCopies(tx, "notification", copies);
  });
}

/** A tip that was indexed here first has its notification already. */
async function notAnnouncedHere(tx: Db, rows: OldNotification[]): Promise<OldNotification[]> {
  const tips = rows.flatMap(({ tipId }) => (tipId === null ? [] : { id: tipId, version: "" }));
  const onlyImported = new Set((await newOrChanged(tx, "tip", tips)).map(({ id }) => id));
  return rows.filter(({ tipId }) => tipId === null || onlyImported.has(tipId));
}

function eventOf(row: OldNotification, owner: Claimant): NewEvent | undefined {
  const { id: recipient, jarId } = owner;
  if (row.type === "WEBHOOK_FAILED") {
    const failure = failurePayload.safeParse(row.payload).data;
    if (!failure) return undefined;
    const notice: EndpointNotice = {
      endpointId: failure.webhookId,
      channel: "webhook",
      statusCode: failure.statusCode,
    };
    return { id: row.id, type: ENDPOINT_FAILED, recipient, payload: JSON.stringify(notice) };
  }
  const tip = row.type === "TIP_RECEIVED" ? tipPayload.safeParse(row.payload).data : undefined;
  if (!tip) return undefined;
  const closedAt = new Date(tip.timestamp ?? row.createdAt);
  const event = { ...tip, jarId, closedAt, asset: USDC, id: row.tipId ?? row.id };
  return announcement({ event }, owner);
}

/** Returns the `seq` of the first. `publish` would queue deliveries, and date them all today. */
async function storeEvents(tx: Db, copies: Copy[]): Promise<number> {
  const incoming = rowSet("incoming", [...copies.entries()], {
    position: ["integer", ([index]) => index],
    created_at: ["timestamptz", ([, { createdAt }]) => createdAt],
    recipient: ["text", ([, { event }]) => event.recipient],
    type: ["text", ([, { event }]) => event.type],
    id: ["text", ([, { event }]) => event.id],
    payload: ["text", ([, { event }]) => event.payload],
    sent_at: ["timestamptz", ([, { sentAt }]) => sentAt],
  });
  const { rows } = await sql<{ first: number }>`
    with counter as (
      update event_counter set last_seq = last_seq + ${copies.length}
      returning last_seq - ${copies.length} + 1 as first
    ), numbered as (
      select (select first from counter) + position as seq, * from ${incoming}
    ), stored as (
      insert into events (seq, product, created_at, recipient, type, id, payload)
      select seq, 'tips', created_at, recipient, type, id, payload from numbered
    ), mailed as (
      insert into feed_mails (seq, sent_at) select seq, sent_at from numbered where sent_at is not null
    )
    select first from counter`.execute(tx);
  return rows[0]?.first ?? 0;
}
