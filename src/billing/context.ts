import type { Profiles } from "../accounts/profiles.ts";
import type { TokenReader } from "../chain/contracts/token.ts";
import type { TipSplitter } from "../payments/tip-splitter.ts";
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
export interface ChainContext extends BillingContext, TipSplitter {
  log: Log;
  profiles: Profiles;
  tokenReader: TokenReader;
}
