import { defaultModules } from "@creit.tech/stellar-wallets-kit/modules/utils";
import { config } from "../app/config.ts";
import { type Connection, disconnectWallet } from "./connection.ts";
import { WalletError } from "./error.ts";
import { walletComplaint } from "./explain.ts";
import type { Wallet, WalletModule } from "./wallet.ts";

/** An extension that is not installed may never answer. */
const LONGEST_SILENCE_MS = 1000;

// The kit's own dialog injects styles and loads icons from other hosts, so only its modules are used.
async function modules(): Promise<WalletModule[]> {
  const builtIn = config.sandbox ? [(await import("./test-wallet.ts")).testWallet] : [];
  return [...builtIn, ...defaultModules()];
}

export interface WalletChoice {
  name: string;
  /** It may open a window, so it must be called in a press. */
  connect: () => Promise<Connection>;
}

export async function availableWallets(): Promise<WalletChoice[]> {
  const silence = new Promise<false>((resolve) => setTimeout(resolve, LONGEST_SILENCE_MS, false));
  const all = await modules();
  const answers = await Promise.all(
    all.map((module) => Promise.race([module.isAvailable().catch(() => false), silence])),
  );
  return all
    .filter((_module, index) => answers[index])
    .map((module) => ({ name: module.productName, connect: () => connectTo(module) }));
}

async function connectTo(module: WalletModule): Promise<Connection> {
  const { address } = await module.getAddress().catch(complain);
  return { walletId: module.productId, address };
}

export async function openWallet({ walletId, address }: Connection): Promise<Wallet> {
  const module = (await modules()).find(({ productId }) => productId === walletId);
  if (!module) {
    disconnectWallet();
    throw new WalletError("wallet", "That wallet is no longer here. Try again, and pick another.");
  }
  const options = { address, networkPassphrase: config.network.passphrase };

  // Some wallets cannot say which network they are on, and sign for the one that they are told.
  const network = await module.getNetwork().catch(() => undefined);
  if (network?.networkPassphrase && network.networkPassphrase !== options.networkPassphrase) {
    throw new WalletError(
      "wrong-network",
      `Your wallet is on another network. Switch it to ${config.network.name} and try again.`,
    );
  }
  return {
    address,
    async signMessage(message) {
      const signed = await module.signMessage(message, options).catch((thrown: unknown) => {
        // Some wallets sign only transactions, so the next try must offer the choice again.
        disconnectWallet();
        return complain(thrown);
      });
      return signed.signedMessage;
    },
    signTransaction: async (envelope) =>
      (await module.signTransaction(envelope, options).catch(complain)).signedTxXdr,
  };
}

function complain(thrown: unknown): never {
  throw walletComplaint(thrown);
}
