import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A folder that lasts as long as this process. */
export const scratch = mkdtempSync(join(tmpdir(), "ledgerbell-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
