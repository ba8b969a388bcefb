import { sql } from "kysely";
import type { Audience, StoredEvent } from "../delivery/channels/websocket/audience.ts";
import { ENDPOINT_FAILED, ENDPOINT_PAUSED } from "../delivery/endpoints/health.ts";
import type { Db } from "../platform/database/database.ts";
import { lookupSet } from "../platform/database/row-set.ts";
import { hasId } from "./books/tip-id.ts";
import { slugField } from "./creators/shapes.ts";

export const OVERLAY_TEST = "overlay.test";

/** A list, so that what is meant for an inbox or a phone alone never reaches a socket. */
const SHOWN_TO_CREATOR = new Set([
  "tip.received",
  "tip.received_other_token",
  ENDPOINT_FAILED,
  ENDPOINT_PAUSED,
]);

export function tipsAudience(db: Db): Audience {
  return {
    product: "tips",
    byAddress: {
      recipients: (addresses) => creatorIds(db, "wallet", addresses, (address) => address),
      show: (events) =>
        Promise.resolve(
          events.map((event) => (SHOWN_TO_CREATOR.has(event.type) ? bodyOf(event) : undefined)),
        ),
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

/** The books decide, since a tip can be hidden or leave its book after it was announced. */
async function showPublicly(db: Db, events: StoredEvent[]): Promise<(object | undefined)[]> {
  const announced = lookupSet(
    "announced",
    events.filter(({ type }) => type === "tip.received"),
    {
      seq: ["bigint", ({ seq }) => seq],
      id: ["text", ({ id }) => id],
      recipient: ["text", ({ recipient }) => recipient],
    },
  );
  const { rows } = await sql<{ seq: number; messageHidden: boolean }>`
    select announced.seq, tips.message_hidden from ${announced}
    join tips on ${hasId(sql`announced.id`)}
    where tips.book = (select book from creators where id = announced.recipient)`.execute(db);
  const hidden = new Map(rows.map(({ seq, messageHidden }) => [seq, messageHidden]));
  return events.map((event) => {
    if (event.type === OVERLAY_TEST) return {};
    if (!hidden.has(event.seq)) return undefined;
    return hidden.get(event.seq) ? { ...bodyOf(event), message: "" } : bodyOf(event);
  });
}

function bodyOf({ payload }: StoredEvent): object {
  return JSON.parse(payload) as object;
}
