import { constants } from "node:fs";
import { cp, mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { sql } from "kysely";
import { z } from "zod";
import { DAY, later, type Clock } from "../clock.ts";
import type { Settings } from "../config/settings.ts";
import type { Db } from "../database/database.ts";
import { ApiError } from "../http/api-error.ts";
import type { Server } from "../http/server.ts";
import { messageOf } from "../operator-error.ts";

const PREFIX = "snapshot-";

export const snapshotShape = z.object({
  folder: z.string().describe("In `DATA_DIR`. Delete it when you are done."),
});

/** For the embedded database. Needs a scope that requires the operator. */
export function snapshotRoutes(
  server: Server,
  { db, clock, settings }: { db: Db; clock: Clock; settings: Pick<Settings, "DATA_DIR"> },
): void {
  server.post(
    "/snapshots",
    {
      schema: {
        summary: "Copy the embedded database's files, for `ledgerbell backup` to read",
        tags: ["Operator"],
        response: { 200: snapshotShape },
      },
    },
    async () => {
      await dropAbandoned(settings.DATA_DIR, clock());
      return { folder: basename(await takeSnapshot(db, settings.DATA_DIR)) };
    },
  );
}

/**
 * The embedded database has one connection and no background process, so its files stand still
 * while that is held. Copying them stops the server for far less time than reading every row would.
 */
async function takeSnapshot(db: Db, dataDir: string): Promise<string> {
  const folder = await mkdtemp(join(dataDir, PREFIX));
  try {
    await db.connection().execute(async (held) => {
      await sql`checkpoint`.execute(held);
      const cloneIfPossible = { recursive: true, mode: constants.COPYFILE_FICLONE };
      await cp(join(dataDir, "postgres"), join(folder, "postgres"), cloneIfPossible);
    });
    return folder;
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
    const need = "A backup needs room in DATA_DIR for a second copy of the database.";
    throw new ApiError(409, "NO_SPACE", `${need} ${messageOf(error)}`);
  }
}

/** A backup that was killed leaves its snapshot behind. */
async function dropAbandoned(dataDir: string, now: Date): Promise<void> {
  for (const name of await readdir(dataDir)) {
    const folder = join(dataDir, name);
    if (/^snapshot-\w{6}$/.test(name) && (await stat(folder)).mtime < later(now, -DAY)) {
      await rm(folder, { recursive: true, force: true });
    }
  }
}
