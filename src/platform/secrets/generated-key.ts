import { existsSync } from "node:fs";
import { link, open, rename } from "node:fs/promises";
import { dirname } from "node:path";
import type { Settings } from "../config/settings.ts";
import { draftKey, keyFile, readKey } from "./keys.ts";

type Keys = Pick<Settings, "DATA_DIR" | "ENCRYPTION_KEY_PREVIOUS">;

const PREVIOUS = "ENCRYPTION_KEY_PREVIOUS";

/** The former key as configured, else the generated one whose rotation has not finished. */
export async function loadPreviousKey(settings: Keys): Promise<string | undefined> {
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
