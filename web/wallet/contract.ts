import { connectWallet } from "./connection.ts";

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

export type Step = "preparing" | "signing" | "confirming";

export interface Call extends Omit<Invocation, "args"> {
  /** Given the connected wallet's address. */
  args: (address: string) => Argument[];
  /** How much of the token the call takes from the wallet. It is checked first, to say what lacks. */
  spends?: bigint;
  /** The account that must sign, if not any will do. */
  as?: string;
  onStep?: (step: Step) => void;
  /** Given the signed call before it is sent, for `resumeCall`. If it throws, nothing is sent. */
  onSigned?: (envelope: string) => void;
}

export interface Receipt {
  hash: string;
  ledger: number;
  /** The account that signed. */
  address: string;
  value: unknown;
}

/** Connects, builds, simulates, signs, sends and confirms. A failure is a `WalletError`. */
export async function callContract(call: Call): Promise<Receipt> {
  call.onStep?.("preparing");
  const [wallet, { transact }] = await Promise.all([connectWallet(), import("./transact.ts")]);
  return transact(wallet, call);
}

/** What a function returns, by simulation. It needs no wallet. */
export async function readContract(invocation: Invocation): Promise<unknown> {
  return (await import("./simulate.ts")).read(invocation);
}

export async function latestLedger(): Promise<number> {
  const { node, unreachable } = await import("./simulate.ts");
  return (await node.getHealth().catch(unreachable)).latestLedger;
}
