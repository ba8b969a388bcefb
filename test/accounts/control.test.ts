import { afterAll, beforeAll, expect, it } from "vitest";
import { startApp } from "../support/app.ts";
import { openSocket } from "../support/socket.ts";
import { testWallet } from "../support/wallet.ts";
import { outcome } from "./rig.ts";

let app;
beforeAll(async () => {
  app = await startApp();
});
afterAll(() => app.close());

/** A function that sends one signed challenge, as often as it is called. */
async function signedChallenge({ address: walletAddress, sign }) {
  const { nonce } = await app.expectOk("POST", "/auth/challenge", { body: { walletAddress } });
  const body = { walletAddress, signatureHex: sign(nonce) };
  return async () => outcome(await app.request("POST", "/auth/verify", { body }));
}

function setWeights({ address }, weights) {
  app.chain.accounts.fund(address);
  app.chain.thresholds.set(address, weights);
}

it.each([
  ["an account that is not funded yet", undefined, "200"],
  ["a new account", { master: 1, medium: 0 }, "200"],
  ["a key that just meets the threshold", { master: 2, medium: 2 }, "200"],
  ["a disabled key", { master: 0, medium: 0 }, "403 KEY_NOT_IN_CONTROL"],
  ["one of two needed keys", { master: 1, medium: 2 }, "403 KEY_NOT_IN_CONTROL"],
])("asks the chain about %s", async (_name, weights, expected) => {
  const wallet = testWallet();
  if (weights) setWeights(wallet, weights);
  expect(await (await signedChallenge(wallet))()).toBe(expected);
});

it("ends the sessions that a key began before it was disabled", async () => {
  const { token, wallet } = await app.signIn();
  setWeights(wallet, { master: 0, medium: 1 });
  await (
    await signedChallenge(wallet)
  )();
  expect((await app.request("GET", "/auth/me", { token })).status).toBe(401);
});

it("signs nobody in while the chain cannot be asked, and keeps sessions and the challenge", async () => {
  const { token, wallet } = await app.signIn();
  const send = await signedChallenge(wallet);
  app.rpc.faults.failNext({ httpStatus: 500 }, { method: "getLedgerEntries" });

  expect(await send()).toBe("503 CHAIN_UNAVAILABLE");
  expect((await app.request("GET", "/auth/me", { token })).status).toBe(200);
  expect(await send()).toBe("200");
});

it("closes the sockets of a session that was signed out, and no others", async () => {
  const origin = await app.server.listen({ host: "127.0.0.1", port: 0 });
  const first = await app.signIn();
  const second = await app.signIn(first.wallet);
  const [one, two] = [
    await openSocket(origin, { token: first.token }),
    await openSocket(origin, { token: second.token }),
  ];
  const [watcher] = app.jobs("session watcher");

  await app.expectOk("POST", "/auth/logout", first);
  await watcher.runOnce();
  expect(await one.closed).toBe(4401);
  await expect(openSocket(origin, { token: first.token })).rejects.toMatchObject({ status: 401 });
  await two.subscribe({ address: first.wallet.address });

  await app.expectOk("POST", "/auth/logout", { ...second, body: { everywhere: true } });
  await watcher.runOnce();
  expect(await two.closed).toBe(4401);
});
