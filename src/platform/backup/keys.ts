import { existsSync } from "node:fs";
import type { Settings } from "../config/settings.ts";
import { loadPreviousKey } from "../secrets/generated-key.ts";
import { keyFile, loadKey } from "../secrets/keys.ts";
import { Vault, type Sealed } from "../secrets/vault.ts";
import type { Header } from "./format.ts";

/** The keys that a start would use. Unlike a start, it generates none. */
export async function existingVault(settings: Settings): Promise<Vault | undefined> {
  if (!settings.ENCRYPTION_KEY && !existsSync(keyFile(settings, "ENCRYPTION_KEY"))) return;
  return new Vault(await loadKey(settings, "ENCRYPTION_KEY"), await loadPreviousKey(settings));
}

export function opensBackup(vault: Vault | undefined, { keyChecks }: Header): boolean {
  return keyChecks.every((check) => vault?.open(check as Sealed) !== undefined);
}

export function keysNeeded({
  keyChecks,
}: Header): ("ENCRYPTION_KEY" | "ENCRYPTION_KEY_PREVIOUS")[] {
  return keyChecks.length > 1 ? ["ENCRYPTION_KEY", "ENCRYPTION_KEY_PREVIOUS"] : ["ENCRYPTION_KEY"];
}
