import type { ModuleInterface } from "@creit.tech/stellar-wallets-kit/types";

/** One kind of wallet, as Stellar Wallets Kit describes it. */
export type WalletModule = Pick<
  ModuleInterface,
  | "productId"
  | "productName"
  | "isAvailable"
  | "getAddress"
  | "getNetwork"
  | "signMessage"
  | "signTransaction"
>;

/** A connected account. Signing may open a window, so it must begin in a press. It throws only `WalletError`. */
export interface Wallet {
  address: string;
  signMessage: (message: string) => Promise<string>;
  signTransaction: (envelope: string) => Promise<string>;
}
