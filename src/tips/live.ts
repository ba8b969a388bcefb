import { sql } from "kysely";
import type { Audience, StoredEvent } from "../delivery/channels/websocket/audience.ts";
import { ENDPOINT_ALERTS, ENDPOINT_FAILED } from "../delivery/endpoints/health.ts";
import type { Db } from "../platform/database/database.ts";
import { lookupSet } from "../platform/database/row-set.ts";
import { hasId } from "./books/tip-id.ts";
import { TIP_MODERATED, type Moderation } from "./creators/moderation.ts";
import { slugField } from "./creators/shapes.ts";

export const OVERLAY_TEST = "overlay.test";

/** A list, so that what is meant for an inbox or a phone alone never reaches a socket. */
const SHOWN_TO_CREATOR = new Set([
  "tip.received",
  "tip.received_other_token",
  ENDPOINT_FAILED,
  ...ENDPOINT_ALERTS,
]);

interface ShownTip extends Moderation {
  txHash: string;
  messageHidden: boolean;
  /** Empty while it is hidden. */
  message: string;
}

export function tipsAudience(db: Db): Audience {
  return {
    product: "tips",
    byAddress: {
      recipients: (addresses) => creatorIds(db, "wallet", addresses, (address) => address),
      show: (events) => showToCreator(db, events),
    },
    bySlug: {
      recipients: (slugs) =>
        creatorIds(db, "slug", slugs, (typed) => slugField.safeParse(typed).data ?? ""),
      show: (events) => showPublicly(db, events),
    },
  };
}

async function creatorIds(
  db: Db,
  column: "wallet" | "slug",
  names: string[],
  clean: (name: string) => string,
): Promise<Map<string, string>> {
  const asked = lookupSet("asked", names, { name: ["text", String], clean: ["text", clean] });
  const { rows } = await sql<{ name: string; id: string }>`
    select asked.name, creators.id
    from ${asked} join creators on ${sql.ref(`creators.${column}`)} = asked.clean`.execute(db);
  return new Map(rows.map(({ name, id }) => [name, id]));
}

async function showToCreator(db: Db, events: StoredEvent[]): Promise<(object | undefined)[]> {
  const tips = await tipsOf(db, events, [TIP_MODERATED]);
  return events.map((event) => {
    const tip = tips.get(event.seq);
    if (tip) return moderationOf(tip);
    return SHOWN_TO_CREATOR.has(event.type) ? bodyOf(event) : undefined;
  });
}

/** The books decide, since a tip can be hidden or leave its book after it was announced. */
async function showPublicly(db: Db, events: StoredEvent[]): Promise<(object | undefined)[]> {
  const tips = await tipsOf(db, events, ["tip.received", TIP_MODERATED]);
  return events.map((event) => {
    if (event.type === OVERLAY_TEST) return {};
    const tip = tips.get(event.seq);
    if (!tip) return undefined;
    if (event.type === TIP_MODERATED) return moderationOf(tip);
    return { ...bodyOf(event), message: tip.message };
  });
}

/** By `seq`, the tip that each event of these types is about, if it is still in its creator's book. */
async function tipsOf(
  db: Db,
  events: StoredEvent[],
  types: string[],
): Promise<Map<number, ShownTip>> {
  const wanted = events.filter(({ type }) => types.includes(type));
  if (wanted.length === 0) return new Map();
  const named = lookupSet("named", wanted, {
    seq: ["bigint", ({ seq }) => seq],
    tip_id: ["text", tipIdOf],
    recipient: ["text", ({ recipient }) => recipient],
  });
  const { rows } = await sql<ShownTip & { seq: number }>`
    select seq, tip_id, tx_hash, message_hidden,
      case when message_hidden then '' else message end as message
    from ${named} join tips on ${hasId(sql`named.tip_id`)}
    where tips.book = (select book from creators where id = named.recipient)`.execute(db);
  return new Map(rows.map((tip) => [tip.seq, tip]));
}

function tipIdOf(event: StoredEvent): string {
  return event.type === TIP_MODERATED ? (bodyOf(event) as Moderation).tipId : event.id;
}

function moderationOf({ tipId, txHash, messageHidden, message }: ShownTip): object {
  return { tipId, txHash, messageHidden, message };
}

function bodyOf({ payload }: StoredEvent): object {
  return JSON.parse(payload) as object;
}
