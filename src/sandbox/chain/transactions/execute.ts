import type { xdr } from "@stellar/stellar-sdk";
import {
  type Contract,
  ContractError,
  type EmittedEvent,
  type Host,
  HostError,
  type Invocation,
} from "../contract.ts";
import type { ChainState } from "../state.ts";
import type { Changes } from "../storage.ts";

export interface Execution extends Changes {
  value: xdr.ScVal;
  events: EmittedEvent[];
  /** Whose consent the call asked for. Checking that it was given is left to the caller. */
  authorizers: string[];
}

/** Runs a contract function. If it fails, nothing has changed and a `CallFailure` is thrown. */
export function execute(chain: ChainState, invocation: Invocation): Execution {
  const contract = chain.contract(invocation.contractId);
  if (!contract) {
    throw new HostError("Storage, MissingValue", "no contract instance at this address");
  }
  const events: EmittedEvent[] = [];
  const authorizers = new Set<string>();
  const host: Host = {
    requireAuth: (address) => void authorizers.add(address),
    emit: (emitted) => void events.push(...emitted),
  };
  const run = functionOf(contract, host, invocation);
  try {
    const { result, ...changes } = chain.storage.attempt(() => run(...invocation.args));
    return { value: result, events, authorizers: [...authorizers], ...changes };
  } catch (error) {
    // Any other exception is what a panic is to a real contract: a trap.
    throw isCallFailure(error) ? error : new HostError("WasmVm, InvalidAction", String(error));
  }
}

export type CallFailure = ContractError | HostError;

export function isCallFailure(error: unknown): error is CallFailure {
  return error instanceof ContractError || error instanceof HostError;
}

function functionOf(
  { reads, calls = {} }: Contract,
  host: Host,
  { name, args }: Invocation,
): (...args: xdr.ScVal[]) => xdr.ScVal {
  const run = own(reads, name) ?? own(calls, name)?.bind(undefined, host);
  if (!run) throw new HostError("WasmVm, MissingValue", `no contract function ${name}`);
  if (run.length !== args.length) {
    throw new HostError("WasmVm, UnexpectedSize", `wrong number of arguments for ${name}`);
  }
  return run;
}

function own<Value>(record: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}
