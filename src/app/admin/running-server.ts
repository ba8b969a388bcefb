import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { z } from "zod";
import { SECOND } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Server } from "../../platform/http/server.ts";

type Folder = Pick<Settings, "DATA_DIR">;

const PROBE_TIMEOUT = 10 * SECOND;

/** Loose, since the server may be of the release before this command's. */
const probeShape = z.object({ requeues: z.array(z.unknown()) });

const noteIn = ({ DATA_DIR }: Folder): string => join(DATA_DIR, "server.json");

/**
 * A server locks the embedded database, so while it listens it tells commands how to reach it. The
 * token dies with its process, so a note that a crash left behind gives nothing away.
 */
export function advertise(server: Server, settings: Folder, token: string): void {
  server.addHook("onListen", (done) => {
    const origin = server.listeningOrigin
      .replace("//0.0.0.0:", "//127.0.0.1:")
      .replace("//[::]:", "//[::1]:");
    writeFileSync(noteIn(settings), JSON.stringify({ origin, token }), { mode: 0o600 });
    done();
  });
  server.addHook("onClose", () => rmSync(noteIn(settings), { force: true }));
}

/** The server that has locked the embedded database, if there is one. */
export async function runningServer(settings: Settings): Promise<Access | undefined> {
  const note = noteIn(settings);
  if (settings.DATABASE_URL !== undefined || !existsSync(note)) return undefined;
  const text = readFileSync(note, "utf8");
  try {
    const server = JSON.parse(text) as Access;
    const probe: Call = { method: "GET", path: "/requeues", query: { limit: "1" } };
    probeShape.parse((await overHttp(server, probe, AbortSignal.timeout(PROBE_TIMEOUT))).json);
    return server;
  } catch {
    // After a crash the note may be cut short, and its port closed or somebody else's.
    return undefined;
  }
}

export const ADMIN_PREFIX = "/api/admin";

export interface Call {
  method: "GET" | "POST";
  path: string;
  query?: Record<string, string>;
  body?: object;
}

export interface Answer {
  statusCode: number;
  json: unknown;
}

export interface Access {
  origin: string;
  token: string;
}

export async function overHttp(server: Access, call: Call, signal?: AbortSignal): Promise<Answer> {
  const { url, ...options } = asRequest(call, server.token);
  const answer = await request(server.origin + url, { ...options, signal, headersTimeout: 0 });
  return { statusCode: answer.statusCode, json: await answer.body.json() };
}

export function asRequest(
  { method, path, query, body }: Call,
  token: string,
): Pick<Call, "method" | "query"> & {
  url: string;
  headers: Record<string, string>;
  body?: string;
} {
  return {
    method,
    query,
    url: ADMIN_PREFIX + path,
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  };
}
