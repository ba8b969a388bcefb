import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../platform/config/settings.ts";
import type { Server } from "../platform/http/server.ts";

/** The token dies with its process, so a note that a crash left behind gives nothing away. */
export interface RunningServer {
  origin: string;
  token: string;
}

type Folder = Pick<Settings, "DATA_DIR">;

const noteIn = ({ DATA_DIR }: Folder): string => join(DATA_DIR, "server.json");

/** A server locks the embedded database, so while it listens it tells commands how to reach it. */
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

export function advertisedServer(settings: Folder): RunningServer | undefined {
  const note = noteIn(settings);
  return existsSync(note) ? (JSON.parse(readFileSync(note, "utf8")) as RunningServer) : undefined;
}
