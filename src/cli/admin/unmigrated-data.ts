import { rm } from "node:fs/promises";
import { join } from "node:path";
import { overHttp, runningServer } from "../../app/admin/running-server.ts";
import { snapshotShape } from "../../platform/backup/snapshot.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { openDatabase, type Db } from "../../platform/database/database.ts";
import { refuseToLeaveData } from "../../platform/database/migrate.ts";
import { errorSchema } from "../../platform/http/error-reply.ts";
import { OperatorError } from "../../platform/operator-error.ts";

/** Reads the data as it is, without migrating it. Beside an embedded server, it reads a copy. */
export async function readUnmigrated<Result>(
  settings: Settings,
  read: (db: Db) => Promise<Result>,
): Promise<Result> {
  const copy = await copyFromServer(settings);
  try {
    const database = await openDatabase({ ...settings, DATA_DIR: copy ?? settings.DATA_DIR });
    try {
      await refuseToLeaveData(database.db, settings.DATABASE_URL);
      return await read(database.db);
    } finally {
      await database.close();
    }
  } finally {
    if (copy) await rm(copy, { recursive: true, force: true });
  }
}

/** `callAdmin` would not do: where no server answers, it opens the database and migrates it. */
async function copyFromServer(settings: Settings): Promise<string | undefined> {
  const server = await runningServer(settings);
  if (!server) return undefined;
  const { statusCode, json } = await overHttp(server, {
    method: "POST",
    path: "/snapshots",
    body: {},
  });
  if (statusCode === 200) return join(settings.DATA_DIR, snapshotShape.parse(json).folder);
  throw new OperatorError(`The server made no copy: ${errorSchema.parse(json).error.message}`);
}
