import type { RawBuilder } from "kysely";
import { lookupSet } from "../../platform/database/row-set.ts";

/** Whatever `owner` had under `jarId` is now under `newJarId`. */
export interface Rename {
  jarId: string;
  owner: string;
  newJarId: string;
}

export function renameSet(renames: Rename[]): RawBuilder<unknown> {
  return lookupSet("incoming", renames, {
    jar_id: ["text", ({ jarId }) => jarId],
    owner: ["text", ({ owner }) => owner],
    new_jar_id: ["text", ({ newJarId }) => newJarId],
  });
}

/** Renames in chain order, as ones that can be applied at once: a → b, b → c gives a → c, b → c. */
export function collapseRenames(renames: Rename[]): Rename[] {
  const ends = new Map<string, Rename>();
  for (const rename of renames.toReversed()) {
    const { newJarId } = ends.get(rename.owner + rename.newJarId) ?? rename;
    ends.set(rename.owner + rename.jarId, { ...rename, newJarId });
  }
  return [...ends.values()];
}
