import type { Api } from "./api.ts";
import type { Cast } from "./cast.ts";
import type { InvoiceContract } from "./chain/invoice-contract.ts";
import type { LocalChain } from "./chain/local-chain.ts";
import type { TipSplitter } from "./chain/tip-splitter.ts";
import type { Inbox } from "./inbox.ts";

export interface Network {
  chain: LocalChain;
  splitter: TipSplitter;
  invoices?: InvoiceContract;
}

/** The running product and everything around it: what the demo and a replay play on. */
export interface Stage extends Network {
  api: Api;
  inbox: Inbox;
  rpcUrl: string;
}

export interface DemoStage extends Stage {
  invoices: InvoiceContract;
  cast: Cast;
  /** Makes the product's background loops run now, and resolves once they have. */
  runJobs: () => Promise<void>;
}
