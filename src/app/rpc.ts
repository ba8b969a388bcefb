import { Rpc } from "../chain/rpc.ts";
import type { Settings } from "../platform/config/settings.ts";

export function createRpc(settings: Settings, urls = settings.SOROBAN_RPC_URL): Rpc {
  return new Rpc({ urls, timeoutMs: settings.INDEXER_RPC_TIMEOUT_MS });
}
