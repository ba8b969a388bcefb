import { existsSync, readFileSync } from "node:fs";
import { parse } from "dotenv";
import type { Environment } from "../platform/config/settings.ts";

/** The process's environment, over `.env` in the working directory. */
export function readEnvironment(): Environment {
  return { ...(existsSync(".env") ? parse(readFileSync(".env")) : {}), ...process.env };
}
