import { randomBytes, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { Vault } from "./vault.ts";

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

async function readKey(file: string): Promise<string> {
  return (await readFile(file, "utf8")).trim();
}

/** Writes a new key beside `file`, and returns where. */
async function draftKey(file: string): Promise<string> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = join(dirname(file), randomUUID());
  await writeFile(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
  return draft;
}

type Keys = Pick<Settings, "DATA_DIR" | "ENCRYPTION_KEY_PREVIOUS">;

const PREVIOUS = "ENCRYPTION_KEY_PREVIOUS";

/** The former key as configured, else the generated one whose rotation has not finished. */
async function loadPreviousKey(settings: Keys): Promise<string | undefined> {
  const file = keyFile(settings, PREVIOUS);
  return settings.ENCRYPTION_KEY_PREVIOUS ?? (existsSync(file) ? readKey(file) : undefined);
}

/**
 * Generates the next encryption key, and returns it once both keys are safely on disk. After a
 * rotation that was cut short, it returns that rotation's key.
 */
export async function replaceGeneratedKey(settings: Keys): Promise<string> {
  const [current, previous] = [keyFile(settings, "ENCRYPTION_KEY"), keyFile(settings, PREVIOUS)];
  if (!existsSync(previous)) await link(current, previous);
  if ((await readKey(previous)) === (await readKey(current))) {
    await rename(await draftKey(current), current);
  }
  const folder = await open(dirname(current));
  await folder.sync().finally(() => folder.close());
  return readKey(current);
}

/** Sets the former key aside, and returns where. It is kept because older backups need it. */
export async function retireGeneratedKey(settings: Keys, now: Date): Promise<string> {
  const retired = keyFile(
    settings,
    `ENCRYPTION_KEY.until-${now.toISOString().replaceAll(":", "")}`,
  );
  await rename(keyFile(settings, PREVIOUS), retired);
  return retired;
}

export async function loadVault(settings: Settings): Promise<Vault> {
  return new Vault(await loadKey(settings, "ENCRYPTION_KEY"), await loadPreviousKey(settings));
}

/** The keys that a start would use. Unlike a start, it generates none. */
export async function existingVault(settings: Settings): Promise<Vault | undefined> {
  const exists = settings.ENCRYPTION_KEY ?? existsSync(keyFile(settings, "ENCRYPTION_KEY"));
  return exists ? loadVault(settings) : undefined;
}
