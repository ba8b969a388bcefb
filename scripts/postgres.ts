import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort } from "../src/sandbox/free-port.ts";

const run = promisify(execFile);
const DEBIAN_VERSIONS = "/usr/lib/postgresql";

export interface Postgres {
  url: string;
  /** `immediate` is a crash: the server recovers from its log. */
  restart(mode: "fast" | "immediate"): Promise<void>;
  stop(): Promise<void>;
}

/** A throwaway PostgreSQL on loopback, with `settings` over its defaults. */
export async function startPostgres(settings: Record<string, string> = {}): Promise<Postgres> {
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-postgres-"));
  const user = await unprivilegedUser();
  if (user) await chown(folder, user.uid, user.gid);
  const tool = (name: string, ...args: string[]): Promise<unknown> =>
    run(toolPath(name), ["--pgdata", join(folder, "data"), ...args], { ...user, cwd: folder });

  const port = await freePort();
  const options = Object.entries({
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: folder,
    ...settings,
  }).map(([name, value]) => `-c ${name}=${value}`);
  const starting = ["--wait", "--log", join(folder, "log"), "--options", options.join(" ")];

  await tool("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync");
  await tool("pg_ctl", "start", ...starting);
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    async restart(mode) {
      await tool("pg_ctl", "restart", "--mode", mode, ...starting);
    },
    async stop() {
      await tool("pg_ctl", "stop", "--mode", "immediate");
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** Debian keeps the server's programs off the PATH. */
function toolPath(name: string): string {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const paths = versions.sort().map((version) => join(DEBIAN_VERSIONS, version, "bin", name));
  return paths.findLast((path) => existsSync(path)) ?? name;
}

/** PostgreSQL and PgBouncer refuse to run as root. */
export async function unprivilegedUser(): Promise<{ uid: number; gid: number } | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const id = async (flag: string): Promise<number> =>
    Number((await run("id", [flag, "nobody"])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}
