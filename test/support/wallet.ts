import { Keypair } from "@stellar/stellar-sdk/base";

/** A new wallet that signs messages by SEP-53, as a browser extension does. */
export function testWallet() {
  const keypair = Keypair.random();
  return {
    address: keypair.publicKey(),
    sign: (text: string) => Buffer.from(keypair.signMessage(text)).toString("hex"),
  };
}
