import { Registry } from "prom-client";
import { Sessions } from "../accounts/sessions.ts";
import type { Weights } from "../accounts/sign-in.ts";
import { RpcError } from "../chain/rpc-errors.ts";
import type { Rpc } from "../chain/rpc.ts";
import { accountState } from "../chain/transactions/ledger-entries.ts";
import { Sender } from "../delivery/sender.ts";
import { registerQueueMetrics } from "../delivery/queue-metrics.ts";
import type { Engine, AppOptions } from "../engine/engine.ts";
import { registerSnapshotAge } from "../platform/health/database.ts";
import { ApiError } from "../platform/http/api-error.ts";
import type { Log } from "../platform/log.ts";
import { loadKey } from "../platform/secrets/keys.ts";
import { createMessaging } from "./messaging.ts";
import { createRpc } from "./rpc.ts";
import type { Storage } from "./storage.ts";

export async function createEngine(
  { settings, clock, log }: AppOptions,
  { db, requestDb, commitCount, ping, vault }: Storage,
): Promise<Engine> {
  const metrics = new Registry();
  const secret = await loadKey(settings, "JWT_SECRET");
  const rpc = createRpc(settings);
  const messaging = await createMessaging({ settings, clock, log, db: requestDb, vault }, secret);
  registerQueueMetrics(metrics, { db, clock });
  registerSnapshotAge(metrics, db);
  return {
    settings,
    clock,
    log,
    db,
    requestDb,
    commitCount,
    ping,
    vault,
    metrics,
    rpc,
    sessions: new Sessions({ db: requestDb, clock, secret, lifetimeMs: settings.JWT_EXPIRES_IN }),
    weightsOf: (wallet) => weightsOnChain(rpc, log, wallet),
    sender: new Sender({
      vault,
      clock,
      log,
      metrics: settings.METRICS_ENABLED ? metrics : undefined,
    }),
    ...messaging,
    async close() {
      await Promise.all([...messaging.configuredChannels, rpc].map((each) => each.close()));
    },
  };
}

/** With no answer nobody signs in, since a disabled key would only have to wait for an outage. */
async function weightsOnChain(rpc: Rpc, log: Log, wallet: string): Promise<Weights | undefined> {
  try {
    return await accountState(rpc, wallet);
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    log.warn(`A sign-in was refused. ${error.message}`);
    throw new ApiError(
      503,
      "CHAIN_UNAVAILABLE",
      "The Stellar network cannot be reached to check your account. Try again in a moment.",
    );
  }
}
