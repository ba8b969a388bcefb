import type { Registry } from "prom-client";
import type { Sessions } from "../accounts/sessions.ts";
import type { Weights } from "../accounts/sign-in.ts";
import type { Rpc } from "../chain/rpc.ts";
import type { Channel } from "../delivery/channel.ts";
import type { Confirmations } from "../delivery/contacts/confirmations.ts";
import type { Signer } from "../delivery/contacts/signer.ts";
import type { Sender } from "../delivery/sender.ts";
import type { DeliveryPolicies } from "../delivery/policy.ts";
import type { Clock } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Database } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";
import type { Vault } from "../platform/secrets/vault.ts";

export interface AppOptions {
  settings: Settings;
  clock: Clock;
  log: Log;
}

/** The ways to reach people. */
export interface Messaging {
  policies: DeliveryPolicies;
  webhooks: Channel;
  /** Undefined when not configured, like `sms`. */
  email: Channel | undefined;
  sms: Channel | undefined;
  configuredChannels: Channel[];
  signer: Signer;
  confirmations: Confirmations;
}

/** What the products share. Each function below the wiring names only the parts that it uses. */
export interface Engine
  extends AppOptions, Messaging, Pick<Database, "db" | "requestDb" | "commitCount" | "ping"> {
  vault: Vault;
  metrics: Registry;
  rpc: Rpc;
  sessions: Sessions;
  weightsOf: (wallet: string) => Promise<Weights | undefined>;
  sender: Sender;
  close(): Promise<void>;
}

/** The engine as routes get it, so that requests cannot take the connections of background work. */
export function forRequests(engine: Engine): Engine {
  return { ...engine, db: engine.requestDb };
}
