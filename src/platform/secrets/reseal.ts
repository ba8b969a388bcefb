import { sql } from "kysely";
import { z } from "zod";
import type { Tables } from "../database/database.ts";
import type { Keyed } from "../database/installation.ts";
import { lookupSet } from "../database/row-set.ts";
import type { Sealed } from "./vault.ts";

export const columnReport = z.object({
  column: z.string(),
  values: z.number(),
  resealed: z.number(),
  unreadable: z.number().describe("No key opens these. They were left as they are."),
  unreadableRows: z.array(z.string()).describe("The keys of the first few of those rows."),
});

export type ColumnReport = z.infer<typeof columnReport>;

interface Row {
  place: string;
  key: string[];
  sealed: Sealed;
}

const BATCH = 500;
const MOST_ROWS_NAMED = 20;

/** One pass over `table.column` in the order of `key`, which puts each value under the current key. */
export async function resealColumn(
  { db, vault }: Keyed,
  column: string,
  key: string[],
): Promise<ColumnReport> {
  const report: ColumnReport = {
    column,
    values: 0,
    resealed: 0,
    unreadable: 0,
    unreadableRows: [],
  };

  function reseal({ place, key, sealed }: Row): { place: string; fresh: Sealed }[] {
    report.values += 1;
    if (vault.isCurrent(sealed)) return [];
    const text = vault.open(sealed);
    if (text === undefined) {
      if (++report.unreadable <= MOST_ROWS_NAMED) report.unreadableRows.push(key.join(" "));
      return [];
    }
    report.resealed += 1;
    return [{ place, fresh: vault.seal(text) }];
  }

  const [tableName = "", columnName = ""] = column.split(".");
  const [table, value] = [sql.table(tableName), sql.ref(columnName)];
  const keys = sql.join(key.map((name) => sql.ref(name)));
  const keyAsText = sql.join(key.map((name) => sql`${sql.ref(name)}::text`));
  let after = sql`true`;
  for (;;) {
    // The rows stay locked from reading to writing, so no change in between is overwritten.
    const last = await db.transaction().execute(async (tx) => {
      const { rows } = await sql<Row>`
        select ctid as place, array[${keyAsText}] as key, ${value} as sealed from ${table}
        where ${value} is not null and ${after}
        order by ${keys} limit ${BATCH}
        for no key update`.execute(tx);
      const changes = lookupSet("change", rows.flatMap(reseal), {
        place: ["tid", ({ place }) => place],
        fresh: ["text", ({ fresh }) => fresh],
      });
      await sql`
        update ${table} set ${value} = change.fresh from ${changes}
        where ${table}.ctid = change.place`.execute(tx);
      return rows.at(-1);
    });
    if (!last) return report;
    after = sql`(${keys}) > (${sql.join(last.key)})`;
  }
}

/** `table.column`, for every column that any part has typed as `Sealed`. */
export type SealedColumn = {
  [Table in keyof Tables]: {
    [Column in keyof Tables[Table] & string]: [Extract<Tables[Table][Column], Sealed>] extends [
      never,
    ]
      ? never
      : `${Table}.${Column}`;
  }[keyof Tables[Table] & string];
}[Exclude<keyof Tables, "installation">];

/** Each sealed column, with the columns of a unique key of its table. */
export type SealedColumns = Record<SealedColumn, string[]>;
