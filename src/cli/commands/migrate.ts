import { readSettings } from "../../app/settings.ts";
import { openStorage } from "../../app/storage.ts";
import type { Environment } from "../../platform/config/settings.ts";

export async function migrate(environment: Environment): Promise<void> {
  const storage = await openStorage(readSettings(environment));
  await storage.close();
  const { migrated } = storage;
  console.log(migrated.length > 0 ? `Applied: ${migrated.join(", ")}.` : "Already up to date.");
}
