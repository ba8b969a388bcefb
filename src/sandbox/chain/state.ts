import type { xdr } from "@stellar/stellar-sdk";
import type { Clock } from "../../platform/clock.ts";
import type { Contract, Invocation } from "./contract.ts";
import type { Storage } from "./storage.ts";
import type { Accounts } from "./transactions/accounts.ts";

/** What transactions and contracts see of the chain that runs them. */
export interface ChainState {
  readonly passphrase: string;
  readonly clock: Clock;
  readonly latestLedger: number;
  readonly openLedger: number;
  readonly storage: Storage;
  readonly accounts: Accounts;
  readonly thresholds: Map<string, { master: number; medium: number }>;
  readonly queue: { inclusionFee: bigint; rent: bigint; usedNonces: Set<string> };
  readonly contracts: Contract[];
  contract(contractId: string): Contract | undefined;
  deploy(contract: Contract): void;
  invoke(source: string, invocation: Invocation): { hash: string; value: xdr.ScVal };
}
