import { existsSync } from "node:fs";
import type { Settings } from "../config/settings.ts";
import { loadPreviousKey } from "./generated-key.ts";
import { keyFile, loadKey } from "./keys.ts";
import { Vault } from "./vault.ts";

export async function loadVault(settings: Settings): Promise<Vault> {
  return new Vault(await loadKey(settings, "ENCRYPTION_KEY"), await loadPreviousKey(settings));
}

/** The keys that a start would use. Unlike a start, it generates none. */
export async function existingVault(settings: Settings): Promise<Vault | undefined> {
  const exists = settings.ENCRYPTION_KEY ?? existsSync(keyFile(settings, "ENCRYPTION_KEY"));
  return exists ? loadVault(settings) : undefined;
}
