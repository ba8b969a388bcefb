import type { Sealed, Vault } from "../secrets/vault.ts";
import type { Header } from "./format.ts";

export function opensBackup(vault: Vault | undefined, { keyChecks }: Header): boolean {
  return keyChecks.every((check) => vault?.open(check as Sealed) !== undefined);
}

export function keysNeeded({
  keyChecks,
}: Header): ("ENCRYPTION_KEY" | "ENCRYPTION_KEY_PREVIOUS")[] {
  return keyChecks.length > 1 ? ["ENCRYPTION_KEY", "ENCRYPTION_KEY_PREVIOUS"] : ["ENCRYPTION_KEY"];
}
