import { sql } from "kysely";
import type { Db } from "./database.ts";

const CREATED =
  /\bcreate\s+(?:or replace\s+|unlogged\s+|materialized\s+)?(?:table|view|sequence|function|procedure)\s+(?:if not exists\s+)?(\w+)/gi;
const RENAMED = /\brename\s+to\s+(\w+)/gi;

/**
 * Lets only their owner use our tables and functions. Some hosts grant each new table to the role
 * behind their public web API, and PostgreSQL lets every role call a new function. The schema may
 * hold the operator's own tables too, so ours are found by name.
 */
export async function revokeFromOthers(
  tx: Db,
  migrations: { statements: string }[],
): Promise<void> {
  const created = migrations.flatMap(({ statements }) => [
    ...statements.matchAll(CREATED),
    ...statements.matchAll(RENAMED),
  ]);
  const names = ["ledgerbell_migrations", ...created.map(([, name]) => name)];
  const { rows } = await sql<{ statement: string }>`
    with home as (select oid from pg_namespace where nspname = current_schema()),
    named as (
      select oid from pg_class where relnamespace = (table home) and relname = any(${names})
    ),
    ours (object, owner, acl) as (
      select 'table ' || oid::regclass, relowner, relacl from pg_class
      where oid in (table named) or relkind = 'S' and oid in (
        select objid from pg_depend
        where classid = 'pg_class'::regclass and refobjid in (table named)
      )
      union all
      select 'routine ' || oid::regprocedure, proowner, coalesce(proacl, acldefault('f', proowner))
      from pg_proc where pronamespace = (table home) and proname = any(${names})
    )
    select distinct format(
      'revoke all on %s from %s cascade',
      object, case grantee when 0 then 'public' else grantee::regrole::text end
    ) as statement
    from ours, aclexplode(acl) where grantee <> owner and pg_has_role(owner, 'usage')`.execute(tx);
  if (rows.length > 0) await sql.raw(rows.map(({ statement }) => statement).join(";")).execute(tx);
}
