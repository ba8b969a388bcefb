import { sql } from "kysely";
import type { ImportContext } from "./context.ts";

const KINDS = [
  { kind: "creator", table: "Creator", here: "creators on creators.id = local_id" },
  { kind: "webhook", table: "Webhook", here: "endpoints on public_id = local_id" },
] as const;

const ROWS_A_BATCH = 5000;

/** An import deletes nothing, so it names what Novatip has deleted since an earlier run. */
export async function reportLeftovers({ source, db, report }: ImportContext): Promise<void> {
  for (const { kind, table, here } of KINDS) {
    for (let after: string | undefined = ""; after !== undefined;) {
      const { rows }: { rows: { id: string }[] } = await sql<{ id: string }>`
        select copy.id from imported_rows copy join ${sql.raw(here)}
        where kind = ${kind} and copy.id > ${after} order by copy.id limit ${ROWS_A_BATCH}`.execute(
        db,
      );
      const gone = await source.query<{ id: string }>(
        `select id from unnest($1::text[]) id
         where not exists (select from "${table}" old where old.id = id.id)`,
        [rows.map(({ id }) => id)],
      );
      for (const { id } of gone)
        report.note(`${kind} ${id}`, "is gone from Novatip, and still here");
      after = rows.at(-1)?.id;
    }
  }
}
