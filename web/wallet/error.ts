export type WalletFailure =
  | "refused"
  | "wrong-network"
  | "wallet"
  | "no-account"
  | "no-trustline"
  | "balance"
  | "contract"
  | "network";

/** Its message is for the visitor. */
export class WalletError extends Error {
  readonly reason: WalletFailure;
  /** The called contract's own error number, when `reason` is `contract`. */
  readonly code: number | undefined;

  constructor(reason: WalletFailure, message: string, code?: number) {
    super(message);
    this.reason = reason;
    this.code = code;
  }
}
