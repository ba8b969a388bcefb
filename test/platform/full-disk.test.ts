import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, it, onTestFinished } from "vitest";
import { openDatabase } from "../../src/platform/database/database.ts";
import { startWorld } from "../support/app.ts";
import { serverUrl } from "../support/database-server.ts";
import { scratchFolder } from "../support/database.ts";
import { runCommand, startServer } from "../support/process.ts";

const timeout = 180_000;

/** A disk of its own, for as long as the test lasts. */
async function smallDisk(megabytes: number, skip) {
  const folder = await scratchFolder();
  const { status } = spawnSync("mount", [
    "-t",
    "tmpfs",
    "-o",
    `size=${megabytes}m`,
    "tmpfs",
    folder,
  ]);
  if (status !== 0) skip("It mounts a tmpfs, which takes root on Linux.");
  onTestFinished(() => void spawnSync("umount", ["--lazy", folder]));
  return folder;
}

/** Leaves no byte free, and returns how to free them. */
function fill(disk: string) {
  const ballast = join(disk, "ballast");
  const megabyte = randomBytes(2 ** 20);
  expect(() => {
    for (let n = 0; n < 200; n++) appendFileSync(ballast, megabyte);
  }).toThrow("ENOSPC");
  return () => rmSync(ballast);
}

async function worldOn(disk: string) {
  const { environment, rpc } = await startWorld();
  onTestFinished(() => rpc.close());
  return { template: environment.DATA_DIR, environment: { ...environment, DATA_DIR: disk } };
}

it.skipIf(serverUrl)(
  "exits and names the disk when the log has no room, and loses nothing",
  { timeout },
  async ({ skip }) => {
    const disk = await smallDisk(120, skip);
    const { template, environment } = await worldOn(disk);
    // Each challenge then ends a segment of the log, as hours of use would.
    const { db, close } = await openDatabase({ DATA_DIR: template });
    await sql`
      create function end_segment() returns trigger language plpgsql
      as 'begin perform pg_switch_wal(); return null; end';
      create trigger end_segment after insert on challenges execute function end_segment()`
      .execute(db)
      .finally(close);
    cpSync(template, disk, { recursive: true });

    const server = await startServer(environment);
    const { token } = await server.signIn();
    const free = fill(disk);
    for (let n = 0; n < 5; n++) await server.signIn().catch(() => undefined);

    const refusal = {
      code: 1,
      output: expect.stringContaining(`The disk that holds ${disk} is full`),
    };
    expect(await server.ended).toEqual(refusal);
    expect(await runCommand(["serve"], environment).ended).toEqual(refusal);

    free();
    const again = await startServer(environment);
    expect((await again.request("GET", "/auth/me", { token })).status).toBe(200);
  },
);

it.skipIf(serverUrl)(
  "says in one line that a first start has no room",
  { timeout },
  async ({ skip }) => {
    const disk = await smallDisk(10, skip);
    const { environment } = await worldOn(disk);
    expect(await runCommand(["serve"], environment).ended).toEqual({
      code: 1,
      output: expect.stringMatching(/^The disk that holds .* is full.*\n$/),
    });
  },
);
