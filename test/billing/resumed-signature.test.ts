import { Account, Keypair, Operation, TransactionBuilder } from "@stellar/stellar-sdk";
import { afterAll, expect, it, vi } from "vitest";
import { HOUR, later, MINUTE, unixSeconds } from "../../src/platform/clock.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";

const chain = new LocalChain();
const node = await serveRpc(chain);
afterAll(() => node.close());

// What the payer's page finds around it in a browser.
const config = { rpcPath: node.url, network: { passphrase: chain.passphrase } };
vi.stubGlobal("document", { querySelector: () => ({ content: JSON.stringify(config) }) });
vi.stubGlobal("location", { href: node.url });
const { resumeCall } = await import("../../web/wallet/resume.ts");
vi.unstubAllGlobals();

it("tells a payer that a saved signature did not run only while the node can know", async () => {
  const payer = Keypair.random();
  const signed = new TransactionBuilder(new Account(payer.publicKey(), "1"), {
    fee: "100",
    networkPassphrase: chain.passphrase,
    timebounds: { minTime: 0, maxTime: unixSeconds(later(new Date(), 10 * MINUTE)) },
  })
    .addOperation(Operation.restoreFootprint({}))
    .build();
  signed.sign(payer);

  chain.passTime(HOUR);
  await expect(resumeCall(signed.toXdr())).rejects.toThrow("Nothing was paid");
  chain.forgetBefore(chain.latestLedger);
  await expect(resumeCall(signed.toXdr())).rejects.toMatchObject({ reason: "forgotten" });
});
