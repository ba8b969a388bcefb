import type { Consumer } from "../../src/chain/consumer.ts";
import { publish } from "../../src/delivery/events.ts";
import type { Clock } from "../../src/platform/clock.ts";
import { type Bid, decodeBid } from "./bid-events.ts";
import { insertBids } from "./bids.ts";
import { announce } from "./messages.ts";

export function auctionsConsumer(clock: Clock): Consumer<Bid, Bid[]> {
  return {
    name: "auctions",
    source: "auctions",
    decode: decodeBid,
    // The one place to ask the chain for what the events leave unsaid.
    prepare: (bids) => Promise.resolve(bids),
    async store(tx, bids) {
      const fresh = await insertBids(tx, bids);
      await publish(tx, "auctions", fresh.map(announce), clock());
    },
  };
}
