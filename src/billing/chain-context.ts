import type { RecurringReader } from "../chain/contracts/recurring.ts";
import type { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import type { TokenReader } from "../chain/contracts/token.ts";
import type { Rpc } from "../chain/rpc.ts";
import type { Log } from "../platform/log.ts";
import type { BillingContext } from "./mandates/batch.ts";

/** For the parts of billing that ask the chain. */
export interface ChainContext extends BillingContext {
  log: Log;
  rpc: Rpc;
  contractId: string;
  token: string;
  reader: TipSplitterReader;
  recurring: RecurringReader;
  tokenReader: TokenReader;
}
