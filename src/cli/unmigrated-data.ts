import { rm } from "node:fs/promises";
import { join } from "node:path";
import { request } from "undici";
import { snapshotShape } from "../platform/backup/snapshot.ts";
import type { Settings } from "../platform/config/settings.ts";
import { openDatabase, type Db } from "../platform/database/database.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { ADMIN_PREFIX } from "./admin-routes.ts";
import { advertisedServer } from "./running-server.ts";

/** Reads the data as it is, without migrating it. Beside an embedded server, it reads a copy. */
export async function readUnmigrated<Result>(
  settings: Settings,
  read: (db: Db) => Promise<Result>,
): Promise<Result> {
  const copy = settings.DATABASE_URL === undefined ? await copyFromServer(settings) : undefined;
  try {
    const database = await openDatabase({ ...settings, DATA_DIR: copy ?? settings.DATA_DIR });
    return await read(database.db).finally(() => database.close());
  } finally {
    if (copy) await rm(copy, { recursive: true, force: true });
  }
}

/** `callAdmin` would not do: where no server answers, it opens the database and migrates it. */
async function copyFromServer(settings: Settings): Promise<string | undefined> {
  const server = advertisedServer(settings);
  if (!server) return undefined;
  const answer = await request(`${server.origin}${ADMIN_PREFIX}/snapshots`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.token}` },
  }).catch(() => undefined);
  // With no answer the server has crashed, or else its lock refuses us in clear words.
  if (!answer) return undefined;
  const text = await answer.body.text();
  if (answer.statusCode >= 300) throw new OperatorError(`The server made no copy: ${text}`);
  return join(settings.DATA_DIR, snapshotShape.parse(JSON.parse(text)).folder);
}
