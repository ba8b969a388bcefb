import { Account, Asset, Keypair, Operation, TransactionBuilder } from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startApp } from "../support/app.ts";

let app, token;
beforeAll(async () => {
  app = await startApp();
  token = app.splitter.tokenContract;
});
afterAll(() => app.close());

/** Relays a change of trust by a new account that has none, and closes the ledger. */
async function trust(asset: string, stroops?: bigint) {
  const key = Keypair.random();
  const address = key.publicKey();
  app.chain.accounts.fund(address, stroops);
  token.setTrustline(address, false);
  const source = new Account(address, String(app.chain.accounts.get(address).sequence));
  const signed = new TransactionBuilder(source, {
    fee: "100",
    networkPassphrase: app.chain.passphrase,
  })
    .addOperation(Operation.changeTrust({ asset: new Asset(...asset.split(":")) }))
    .setTimeout(0)
    .build();
  signed.sign(key);
  const params = { transaction: signed.toXdr() };
  const body = { jsonrpc: "2.0", id: 1, method: "sendTransaction", params };
  const { status } = await app.request("POST", "/rpc", { body });
  app.chain.closeLedger();
  return { status, isTrusted: !token.holdings.withoutTrustline.has(address) };
}

it("relays a trustline for the token, which the local chain adds", async () => {
  expect(await trust(token.asset)).toEqual({ status: 200, isTrusted: true });
});

it("adds none for an account that lacks the reserve", async () => {
  expect(await trust(token.asset, 12_000_000n)).toEqual({ status: 200, isTrusted: false });
});

it("relays none for another asset", async () => {
  expect((await trust(`USDC:${Keypair.random().publicKey()}`)).status).toBe(400);
});
