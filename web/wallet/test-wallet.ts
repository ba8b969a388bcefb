import { Keypair, Transaction } from "@stellar/stellar-sdk/base";
import { api } from "../api/client.ts";
import { config } from "../app/config.ts";
import { savedStore } from "../app/store.ts";
import type { WalletModule } from "./wallet.ts";

const { passphrase } = config.network;

export const testSecret = savedStore<string>("test-wallet");

/** The key outlives a sandbox, whose next run has no account for it, so each use asks for one. */
async function fundedKey(): Promise<Keypair> {
  const secret = testSecret.get() ?? Keypair.random().secret();
  testSecret.set(secret);
  const key = Keypair.fromSecret(secret);
  await api.POST("/api/v1/sandbox/fund", { body: { address: key.publicKey() } });
  return key;
}

/** The sandbox's wallet. It signs whatever it is given, without asking. */
export const testWallet: WalletModule = {
  productId: "test",
  productName: "Test wallet",
  isAvailable: () => Promise.resolve(true),
  getAddress: async () => ({ address: (await fundedKey()).publicKey() }),
  async getNetwork() {
    await fundedKey();
    return { network: config.network.name, networkPassphrase: passphrase };
  },
  async signMessage(message) {
    const signature = (await fundedKey()).signMessage(message);
    return { signedMessage: btoa(String.fromCharCode(...signature)) };
  },
  async signTransaction(envelope) {
    const transaction = new Transaction(envelope, passphrase);
    transaction.sign(await fundedKey());
    return { signedTxXdr: transaction.toXdr() };
  },
};
