import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "../config/settings.ts";

type KeyName = "JWT_SECRET" | "ENCRYPTION_KEY" | "ADMIN_TOKEN";

/** The key as configured, else the one generated for this `DATA_DIR` the first time it was needed. */
export async function loadKey(
  settings: Pick<Settings, KeyName | "DATA_DIR">,
  name: KeyName,
): Promise<string> {
  const given = settings[name];
  if (given !== undefined) return given;

  const folder = join(settings.DATA_DIR, "secrets");
  const file = join(folder, name);
  if (!existsSync(file)) {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    // A link appears whole or not at all, so processes that start together agree on one key.
    const draft = join(folder, randomUUID());
    await writeFile(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    await link(draft, file).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    });
    await rm(draft);
  }
  return (await readFile(file, "utf8")).trim();
}
