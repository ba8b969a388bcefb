import { sql } from "kysely";
import { rowSet } from "../../platform/database/row-set.ts";
import { copyTable, type ImportContext } from "./context.ts";
import { localCreators } from "./copies.ts";

interface OldHold {
  slug: string;
  previousOwnerId: string | null;
  releasedAt: string;
}

export async function importSlugHolds(context: ImportContext): Promise<void> {
  if (!context.source.has("ReleasedSlug")) return;
  const select = `select slug, "previousOwnerId", "releasedAt" from "ReleasedSlug"`;
  const copy = { table: "ReleasedSlug", what: "slug holds", select };
  await copyTable<OldHold>(context, copy, async (tx, holds) => {
    const ownerIds = holds.map(({ previousOwnerId }) => previousOwnerId);
    const owners = await localCreators(tx, ownerIds);
    const incoming = rowSet("incoming", holds, {
      slug: ["text", ({ slug }) => slug],
      previous_owner: ["text", ({ previousOwnerId }) => owners.get(previousOwnerId)?.id],
      released_at: ["timestamptz", ({ releasedAt }) => releasedAt],
    });
    await sql`
      insert into slug_holds (slug, previous_owner, released_at) select * from ${incoming}
      on conflict (slug) do update
      set previous_owner = excluded.previous_owner, released_at = excluded.released_at
      where slug_holds.released_at < excluded.released_at`.execute(tx);
  });
}
