import { spawn } from "node:child_process";
import { chmod, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../src/sandbox/free-port.ts";
import { type Daemon, onceReady } from "./daemon.ts";
import { unprivilegedUser } from "./postgres.ts";

/** A throwaway PgBouncer on loopback, in transaction mode, before every database of a server. */
export async function startPgBouncer(serverUrl: string): Promise<Daemon> {
  const server = new URL(serverUrl);
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-pgbouncer-"));
  await chmod(folder, 0o755);
  const port = String(await freePort());
  const settings = [
    "[databases]",
    `* = host=${server.hostname} port=${server.port} user=${server.username}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    "max_client_conn = 1000",
    // A client seldom gets the same session twice, so code that relies on one fails.
    "server_round_robin = 1",
    // Each test has its own database, and their idle connections would use up the server's.
    "server_idle_timeout = 5",
  ];
  await writeFile(join(folder, "pgbouncer.ini"), settings.join("\n"));
  const pooler = spawn("pgbouncer", ["pgbouncer.ini"], {
    ...(await unprivilegedUser()),
    cwd: folder,
    // Where Debian keeps it.
    env: { PATH: `${process.env.PATH ?? ""}:/usr/sbin` },
  });
  const url = Object.assign(new URL(server), { port }).href;
  return onceReady(pooler, { url, folder, readyText: "process up" });
}
