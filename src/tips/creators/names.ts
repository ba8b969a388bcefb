import { sql } from "kysely";
import type { RecipientNames } from "../../delivery/admin/lists.ts";

const MOST_MATCHES = 1000;

/** A creator's id is the recipient of their events. */
export const creatorNames: RecipientNames = {
  async of(db, recipients) {
    const { rows } = await sql<{ id: string; slug: string }>`
      select id, slug from creators where id = any(${recipients}::text[])`.execute(db);
    return new Map(rows.map(({ id, slug }) => [id, `@${slug}`]));
  },

  async matching(db, text) {
    const { rows } = await sql<{ id: string }>`
      select id from creators where strpos('@' || slug, lower(${text})) > 0 or wallet = ${text}
      order by length(slug) limit ${MOST_MATCHES}`.execute(db);
    return rows.map(({ id }) => id);
  },
};
