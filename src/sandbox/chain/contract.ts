import type { xdr } from "@stellar/stellar-sdk";

export interface Contract {
  readonly contractId: string;
  /** The functions that `simulateTransaction` can call, by their names on chain. */
  readonly reads: Readonly<Record<string, (...args: xdr.ScVal[]) => xdr.ScVal>>;
  /** The functions that change something. They keep their state in a `Table`, so it can be undone. */
  readonly calls?: ContractFunctions;
  /** What `getLedgerEntries` answers for a key, if this contract keeps that entry. */
  ledgerEntry?: (key: xdr.LedgerKey) => xdr.LedgerEntryData | undefined;
}

export type ContractFunctions = Readonly<
  Record<string, (host: Host, ...args: xdr.ScVal[]) => xdr.ScVal>
>;

/** What a running function can ask of the chain. */
export interface Host {
  requireAuth: (address: string) => void;
  emit: (events: EmittedEvent[]) => void;
}

export interface Invocation {
  contractId: string;
  name: string;
  args: xdr.ScVal[];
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
  /** The contract whose code this is, if it is not the one that was called. */
  readonly raisedBy: string | undefined;

  constructor(code: number, raisedBy?: string) {
    super(`Error(Contract, #${code})`);
    this.code = code;
    this.raisedBy = raisedBy;
  }
}

/** A failure that is not the contract's own choice, such as `Error(WasmVm, MissingValue)`. */
export class HostError extends Error {
  override readonly name = "HostError";
  readonly detail: string;

  constructor(kind: string, detail: string) {
    super(`Error(${kind})`);
    this.detail = detail;
  }
}
