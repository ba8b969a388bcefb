import { Keypair, xdr } from "@stellar/stellar-sdk";
import { expect, it, onTestFinished } from "vitest";
import { bidsMigration } from "../../examples/auctions/bids.ts";
import { auctionsConsumer } from "../../examples/auctions/consumer.ts";
import { auctionsDeliveryPolicy } from "../../examples/auctions/messages.ts";
import { Indexer } from "../../src/chain/indexer.ts";
import { Rpc } from "../../src/chain/rpc.ts";
import { migrations } from "../../src/app/migrations.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { address, emittedBy, i128 } from "../../src/sandbox/chain/sc-values.ts";
import { testDatabase } from "../support/database.ts";
import { memoryLog } from "../support/log.ts";
import { someToken } from "../tips/world.ts";
import { catchUp, indexerSettings } from "./world.ts";

it("announces a bid once, as the example of docs/extending.md", async () => {
  const { db } = await testDatabase();
  await migrate(db, [...migrations, bidsMigration]);
  const chain = new LocalChain();
  const node = await serveRpc(chain);
  const rpc = new Rpc({ urls: [node.url], timeoutMs: 10_000 });
  onTestFinished(() => Promise.all([rpc.close(), node.close()]));

  const [seller, bidder] = [Keypair.random().publicKey(), Keypair.random().publicKey()];
  const [contractId, consumer] = [someToken(), auctionsConsumer(chain.clock)];
  const data = xdr.ScVal.scvVec([address(bidder), i128(25_000_000n)]);
  const emit = (name) => emittedBy(contractId, { name, topics: [address(seller)], data });
  chain.submit([emit("bid"), emit("closed")]);
  chain.closeLedger();

  const indexer = new Indexer(
    { db, rpc, clock: chain.clock, log: memoryLog().log, settings: indexerSettings(chain) },
    [{ name: "auctions", contractId, startLedger: 0 }],
    [consumer],
  );
  await catchUp(indexer);
  await indexer.finish();
  const [again] = chain.history.eventsAfter("");
  await consumer.store(db, [consumer.decode(again)]);

  const events = await db.selectFrom("events").selectAll().execute();
  expect(events).toMatchObject([{ product: "auctions", id: again.id, recipient: seller }]);
  const { type, payload } = events[0];
  expect(auctionsDeliveryPolicy.templates[type](JSON.parse(payload)).subject).toBe("A bid of 2.50");
});
