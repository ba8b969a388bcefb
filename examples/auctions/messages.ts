import type { NewEvent } from "../../src/delivery/events.ts";
import type { DeliveryPolicy } from "../../src/delivery/policy.ts";
import { formatAmount } from "../../src/platform/amount.ts";
import type { Bid } from "./bid-events.ts";

const DECIMALS = 7;

interface BidPlaced {
  id: string;
  bidder: string;
  amount: string;
}

export function announce({ id, seller, bidder, amount }: Bid): NewEvent {
  const body: BidPlaced = { id, bidder, amount: formatAmount(amount, DECIMALS) };
  return { id, type: "bid.placed", recipient: seller, payload: JSON.stringify(body) };
}

export const auctionsDeliveryPolicy: DeliveryPolicy = {
  // Every webhook has the Standard Webhooks headers. These would come beside them.
  headers: () => ({}),
  templates: {
    "bid.placed": ({ bidder, amount }: BidPlaced) => ({
      subject: `A bid of ${amount}`,
      paragraphs: [`${bidder} has bid ${amount}.`],
    }),
  },
};
