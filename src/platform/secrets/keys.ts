import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Settings } from "../config/settings.ts";

type KeyName = "JWT_SECRET" | "ENCRYPTION_KEY" | "ADMIN_TOKEN";

/** The key as configured, else the one generated for this `DATA_DIR` the first time it was needed. */
export async function loadKey(
  settings: Pick<Settings, KeyName | "DATA_DIR">,
  name: KeyName,
): Promise<string> {
  const given = settings[name];
  if (given !== undefined) return given;

  const file = keyFile(settings, name);
  if (!existsSync(file)) {
    // A link appears whole or not at all, so processes that start together agree on one key.
    const draft = await draftKey(file);
    await link(draft, file).catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    });
    await rm(draft);
  }
  return readKey(file);
}

export function keyFile(settings: Pick<Settings, "DATA_DIR">, name: string): string {
  return join(settings.DATA_DIR, "secrets", name);
}

export async function readKey(file: string): Promise<string> {
  return (await readFile(file, "utf8")).trim();
}

/** Writes a new key beside `file`, and returns where. */
export async function draftKey(file: string): Promise<string> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = join(dirname(file), randomUUID());
  await writeFile(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
  return draft;
}
