import type { Environment } from "../platform/config/settings.ts";

export async function reindex(
  environment: Environment,
  options: { from?: string; newContract?: boolean },
): Promise<void> {}
