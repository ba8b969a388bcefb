import type { Selectable } from "kysely";
import type { StreamTable } from "../chain/schema.ts";
import type { Db } from "../platform/database/database.ts";

/** How far the follower that billing rides on has read. Undefined until it has run. */
export function followerProgress(db: Db): Promise<Selectable<StreamTable> | undefined> {
  return db.selectFrom("chainStreams").selectAll().where("name", "=", "tips").executeTakeFirst();
}
