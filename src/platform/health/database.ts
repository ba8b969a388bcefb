import fs from "node:fs/promises";
import { probeDatabase } from "../http/health-routes.ts";
import { figure } from "../words.ts";
import { type Check, type CheckParts, fault, type Finding, ok, warning } from "./check.ts";

const MEGABYTE = 1024 * 1024;
const LITTLE_ROOM = 512 * MEGABYTE;
/** Four segments of the write-ahead log. The database stops when it cannot make the next one. */
const TOO_LITTLE_ROOM = 64 * MEGABYTE;

export function databaseCheck({ db }: CheckParts): Check {
  return {
    name: "database",
    title: "Database",
    async run() {
      const { error } = await probeDatabase(db);
      const fix = "Check that PostgreSQL runs. Ledgerbell resumes by itself once it is back.";
      return [error === undefined ? ok("It answers.") : fault(error, fix)];
    },
  };
}

/** The disk of the embedded database. */
export function diskCheck(dataDir: string): Check {
  return {
    name: "disk",
    title: "Disk",
    isRunAtStart: true,
    async run() {
      const { bavail, bsize } = await fs.statfs(dataDir);
      return [judgeRoom(bavail * bsize)];
    },
  };
}

function judgeRoom(bytes: number): Finding {
  const free = `${figure(Math.floor(bytes / MEGABYTE))} MB`;
  if (bytes >= LITTLE_ROOM) return ok(`The database's disk has ${free} free.`);
  return (bytes < TOO_LITTLE_ROOM ? fault : warning)(
    `The database's disk has only ${free} free. The server stops when it is full.`,
    "Free some space, or move DATA_DIR to a larger disk.",
  );
}
