import { sql } from "kysely";

/** Makes a function that answers a digest of each table's rows, by the table's name. */
export async function fingerprinter(db) {
  const rowsOf = async (query) => (await query.execute(db)).rows;
  // Health notes that a request came through a proxy, or failed.
  const tables = await rowsOf(sql`
    select tablename from pg_tables
    where schemaname = 'public' and tablename not in ('forwarded_requests', 'failing_requests')`);
  const digests = sql.join(
    tables.map(
      ({ tablename }) => sql`
        select ${sql.lit(tablename)} as name, sum(hashtext(whole::text))::text as digest
        from ${sql.id(tablename)} whole`,
    ),
    sql` union all `,
  );

  let last;
  return async () => {
    // The snapshot moves with every write, so while it stands the tables need no reading.
    const [{ snapshot }] = await rowsOf(sql`select pg_current_snapshot()::text as snapshot`);
    if (last?.snapshot !== snapshot) last = { snapshot, rows: await rowsOf(digests) };
    return Object.fromEntries(last.rows.map(({ name, digest }) => [name, digest]));
  };
}
