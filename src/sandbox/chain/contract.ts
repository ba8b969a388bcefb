import type { xdr } from "@stellar/stellar-sdk";

export interface Contract {
  readonly contractId: string;
  /** The functions that `simulateTransaction` can call, by their names on chain. */
  readonly reads: Readonly<Record<string, (...args: xdr.ScVal[]) => xdr.ScVal>>;
}

/** Topics and value are base64 XDR. Nothing checks them, so a test can emit garbage. */
export interface EmittedEvent {
  contractId: string;
  topic: string[];
  value: string;
}

/** A contract's refusal, worded as the Soroban host reports it. */
export class ContractError extends Error {
  override readonly name = "ContractError";
  readonly code: number;

  constructor(code: number) {
    super(`Error(Contract, #${code})`);
    this.code = code;
  }
}
