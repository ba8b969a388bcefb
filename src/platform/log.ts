import { pino, type Logger } from "pino";
import type { Settings } from "./config/settings.ts";

export type Log = Logger;

export function createLog(settings: Pick<Settings, "LOG_LEVEL">): Log {
  return pino({
    level: settings.LOG_LEVEL,
    // The whole error is never logged: drivers attach connections and rows to it.
    serializers: {
      err: (error: unknown) => (error instanceof Error ? error.stack : String(error)),
    },
  });
}
