import { join } from "node:path";
import { scratch } from "../harness/scratch.ts";
import { billingRoutes } from "./merchants.ts";
import { invoicesRoutes } from "./subscribers.ts";
import type { Routes } from "./site.ts";
import { tipsRoutes } from "./tips.ts";

/**
 * The routes that need more than a token and the site's ids, in the order in which they run. Every
 * other GET in the OpenAPI document is timed as it is.
 */
export const ROUTES: Routes = { ...billingRoutes, ...invoicesRoutes, ...tipsRoutes };

export const BACKUP_FILE = join(scratch, "file");

/** Those that can be run again and again. */
export const COMMANDS = [
  ["--version"],
  ["migrate"],
  ["deliveries", "summary"],
  ["deliveries", "list", "--status", "failed"],
  ["deliveries", "audit"],
  ["keys", "rotate", "--stopped"],
  ["reindex", "--from", "1000"],
  ["backup", BACKUP_FILE, "--force"],
];
