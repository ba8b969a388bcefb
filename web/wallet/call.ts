/** A contract's argument, as plain data, so that a page can name it before the SDK has loaded. */
export type Argument =
  | { address: string }
  | { string: string }
  | { u32: number }
  | { i128: bigint }
  | { u128: bigint }
  | { vec: Argument[] }
  | { struct: Record<string, Argument> };

export interface Invocation {
  /** The tip-splitter, unless this says `token`. */
  contract?: "splitter" | "token";
  method: string;
  args: Argument[];
}

interface Conditions {
  /** The account that must sign, if not any will do. */
  as?: string;
  /** Throws if the call is no longer wanted. It runs before the wallet signs, and again after. */
  verify?: (address: string) => Promise<void>;
}

export interface ContractCall extends Conditions, Omit<Invocation, "args"> {
  /** Given the connected wallet's address. */
  args: (address: string) => Argument[];
  /** How much of the token the call takes from the wallet. It is checked first, to say what lacks. */
  spends?: bigint;
}

/** What a wallet is asked to do: call a contract, or add a trustline for the token. */
export type Call = ContractCall | (Conditions & { trustline: true });
