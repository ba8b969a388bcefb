import type { Profiles } from "../accounts/profiles.ts";
import type { RecurringReader } from "../chain/contracts/recurring.ts";
import type { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import type { TokenReader } from "../chain/contracts/token.ts";
import type { Rpc } from "../chain/rpc.ts";
import type { Clock } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";

export interface BillingContext {
  db: Db;
  clock: Clock;
  settings: Settings;
}

/** For the parts of billing that ask the chain. */
export interface ChainContext extends BillingContext {
  log: Log;
  profiles: Profiles;
  rpc: Rpc;
  contractId: string;
  token: string;
  reader: TipSplitterReader;
  recurring: RecurringReader;
  tokenReader: TokenReader;
}
