import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet, rowSet } from "../../platform/database/row-set.ts";
import type { Claimant } from "../creators/claimants.ts";
import type { ImportedKind } from "./schema.ts";

export interface Versioned {
  id: string;
  version: string;
}

/** The rows that are new, or changed in Novatip. Those have the `localId` of their earlier copy. */
export async function newOrChanged<Row extends Versioned>(
  db: Db,
  kind: ImportedKind,
  rows: Row[],
): Promise<(Row & { localId?: string })[]> {
  const wanted = lookupSet("wanted", rows, { id: ["text", ({ id }) => id] });
  const known = await sql<Versioned & { localId: string }>`
    select copy.* from ${wanted} cross join lateral (
      select id, version, local_id from imported_rows where kind = ${kind} and id = wanted.id limit 1
    ) copy`.execute(db);
  const copies = new Map(known.rows.map((copy) => [copy.id, copy]));
  return rows.flatMap((row) => {
    const copy = copies.get(row.id);
    return copy?.version === row.version ? [] : { ...row, localId: copy?.localId };
  });
}

export async function recordCopies(
  tx: Db,
  kind: ImportedKind,
  rows: (Versioned & { localId?: string })[],
): Promise<void> {
  const incoming = rowSet("incoming", rows, {
    id: ["text", ({ id }) => id],
    version: ["text", ({ version }) => version],
    local_id: ["text", ({ id, localId = id }) => localId],
  });
  await sql`
    insert into imported_rows (kind, id, version, local_id) select ${kind}, * from ${incoming}
    on conflict (kind, id) do update
    set version = excluded.version, local_id = excluded.local_id`.execute(tx);
}

/** By Novatip's id. One who was deleted here is missing. */
export async function localCreators(
  db: Db,
  ids: (string | null)[],
): Promise<Map<string | null, Claimant>> {
  const wanted = lookupSet("wanted", [...new Set(ids)], { old_id: ["text", (id) => id] });
  const { rows } = await sql<Claimant & { oldId: string }>`
    select old_id, creators.id, book, wallet, jar_id, splits from ${wanted}
    join imported_rows copy on copy.kind = 'creator' and copy.id = old_id
    join creators on creators.id = copy.local_id`.execute(db);
  return new Map(rows.map((creator) => [creator.oldId, creator]));
}
