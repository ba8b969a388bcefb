import { describe, expect, it } from "vitest";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { address } from "../../src/sandbox/chain/sc-values.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { movableClock } from "../support/clock.ts";
import { alertsRig } from "./alerts-rig.ts";
import { someWallet } from "./world.ts";

describe("a creator whose wallet has no trustline", () => {
  const rig = alertsRig();

  async function withoutTrustline(...channels: string[]) {
    const creator = await rig.creator(...channels);
    const splits = [creator.wallet.address, someWallet()].map((to) => ({ to, bps: 5000 }));
    rig.app.splitter.updateSplits(creator.jarId, splits);
    rig.app.splitter.tokenContract.setTrustline(creator.wallet.address, false);
    return creator;
  }

  it.each(["instant", "daily"])("is told that their share is held: %s", async (frequency) => {
    const creator = await withoutTrustline("email", "sms");
    if (frequency === "daily") await creator.prefer({ frequency });
    await creator.tip();
    await rig.settle();
    rig.goTo(12);
    await rig.settle();
    const [[mail], [text]] = [creator.mails(), creator.texts()];
    for (const words of [`${mail.subject} ${mail.text}`, text.body]) {
      expect(words).toMatch(/held/);
      expect(words).toContain("$0.50");
      expect(words).not.toMatch(/you received/i);
    }
  });

  it("finds their held share in the notification", async () => {
    const creator = await withoutTrustline();
    await creator.tip();
    const [{ payload }] = (await creator.call("GET", "/notifications")).body.notifications;
    expect(payload).toMatchObject({ amount: "10000000", heldRaw: "5000000" });
  });
});

it.each(["v2", "latest"])("the %s contract pays a held share once it can", (generation) => {
  const chain = new LocalChain({ clock: movableClock() });
  const splitter = new TipSplitter(chain, { generation });
  const { contractId, tokenContract: token } = splitter;
  const owner = someWallet();
  const args = (generation === "latest" ? [owner, splitter.token] : [owner]).map(address);
  const withdraw = () => chain.invoke(owner, { contractId, name: "withdraw_held", args });
  splitter.createJar({ jarId: "@solo", owner });
  token.setTrustline(owner, false);
  for (const amount of [30n, 12n]) splitter.tip({ from: someWallet(), jarId: "@solo", amount });

  expect(withdraw).toThrow("#13");
  token.setTrustline(owner, true);
  withdraw();
  expect([token.balance(owner), token.balance(contractId)]).toEqual([42n, 0n]);
  expect(withdraw).toThrow("#18");
});
