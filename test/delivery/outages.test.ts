import { expect, it, onTestFinished } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";
import { testWallet } from "../support/wallet.ts";
import { answer, deliveryRig, scriptedChannel } from "./rig.ts";

const rig = deliveryRig();

it("goes on delivering while RPC refuses, and while it does not answer", async () => {
  const app = await startApp({ INDEXER_RPC_TIMEOUT_MS: "60000" });
  onTestFinished(() => app.close());
  const receiver = await startReceiver(answer(500));
  const alice = await app.creator("alice");
  await app.addWebhook(alice, receiver.url);
  app.splitter.tip({ from: testWallet().address, jarId: alice.jarId, amount: 1n });
  await app.index();
  await app.deliver();

  const calls = () => Object.values(app.rpc.calls).reduce((sum, count) => sum + count);
  for (const [index, fault] of [{ httpStatus: 503 }, "hang"].entries()) {
    app.rpc.faults.clear();
    app.rpc.faults.failNext(fault, { times: Infinity });
    const before = calls();
    if (index === 0) await app.start();
    await expect.poll(calls).toBeGreaterThan(before);
    app.clock.advance(10 * MINUTE);
    await expect.poll(() => receiver.requests.length).toBe(index + 2);
    await expect
      .poll(() => app.db.selectFrom("deliveries").select("attempts").execute())
      .toEqual([{ attempts: index + 2 }]);
  }
});

it("clears a provider's problem that only another worker met", async () => {
  const workerHearing = (verdict) =>
    rig.worker(
      {},
      scriptedChannel(() => verdict, { name: "email" }),
    );
  const problems = () => rig.db.selectFrom("channelProblems").select("problem").execute();
  const working = workerHearing({ kind: "delivered" });
  const misconfigured = workerHearing({ kind: "blocked", afterMs: MINUTE });
  await rig.endpoint("alice@mail.example", "alice", { channel: "email" });
  await rig.publish();
  await working.drain();

  await rig.publish();
  await misconfigured.drain();
  expect(await problems()).toEqual([{ problem: "As scripted." }]);
  rig.clock.advance(2 * MINUTE);
  await working.drain();
  expect(await problems()).toEqual([]);
});
