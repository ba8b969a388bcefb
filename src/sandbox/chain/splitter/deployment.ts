import type { LocalChain } from "../local-chain.ts";
import type { Token } from "../token.ts";
import type { Generation } from "./generation.ts";

/** What is fixed when the contract is deployed. */
export interface Deployment {
  chain: LocalChain;
  contractId: string;
  generation: Generation;
  token: Token;
  fee: { bps: number; payee: string };
}
