import { RecurringReader } from "../chain/contracts/recurring.ts";
import { TipSplitterReader } from "../chain/contracts/tip-splitter.ts";
import type { Rpc } from "../chain/rpc.ts";
import { tipSplitterIn } from "../platform/config/contracts.ts";
import type { Settings } from "../platform/config/settings.ts";

/** The name under which the tip-splitter's cursor and gaps are stored. */
export const TIP_SPLITTER = "tips";

/** The consumer whose log the products read. */
export const PAYMENTS = "payments";

/** The contract in the settings, and the ways to ask it. */
export interface TipSplitter {
  rpc: Rpc;
  contractId: string;
  /** USDC's. */
  token: string;
  reader: TipSplitterReader;
  recurring: RecurringReader;
}

export function tipSplitter({ rpc, settings }: { rpc: Rpc; settings: Settings }): TipSplitter {
  const { contractId, token } = tipSplitterIn(settings);
  const contract = { rpc, contractId, passphrase: settings.NETWORK_PASSPHRASE };
  const [reader, recurring] = [new TipSplitterReader(contract), new RecurringReader(contract)];
  return { rpc, contractId, token, reader, recurring };
}

/** An event that cannot be handled waits under such a key, with the later events that share it. */
export const jarKey = (jarId: string): string => `jar ${jarId}`;

export const scheduleKey = (id: bigint): string => `schedule ${id}`;
