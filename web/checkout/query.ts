import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";
import { queries } from "../api/queries.ts";
import { pause } from "../app/pause.ts";
import { latestLedger } from "../wallet/relay.ts";
import type { Plan, Stage } from "./plan.ts";

export type Checkout = Answer<"/v1/checkout/{id}">;

export const POLL_INTERVAL_MS = 1500;
const MOST_POLLS = 12;

export function checkoutQuery(id: string) {
  return queryOptions({
    queryKey: ["public", "checkout", id.toLowerCase()],
    queryFn: () => answer(api.GET("/v1/checkout/{id}", { params: { path: { id } } })),
    staleTime: 0,
  });
}

export function planOf(checkout: Checkout): Plan {
  const { id, jarId, jarOwner, periodLedgers, periodSeconds, allowanceNeed: need } = checkout;
  const allowance = need && { amount: BigInt(need.amountRaw), ledgers: need.ledgers };
  const recurs = periodLedgers !== null && periodSeconds !== null && allowance !== null;
  return {
    ...{ id, jarId, jarOwner },
    amount: BigInt(checkout.amountRaw),
    message: checkout.reference,
    recurrence: recurs ? { periodLedgers, periodSeconds, allowance } : undefined,
    payer: checkout.payer ?? undefined,
    mustArriveWhole: true,
    verify: (stage) => verify(id, stage),
  };
}

/** Waits until the server has read the whole chain, where another device may have paid just now. */
async function verify(id: string, stage: Stage): Promise<void> {
  const head = await latestLedger();
  for (let polls = 0; polls < MOST_POLLS; polls++) {
    const { followedLedger, nextStep } = await queries.query({
      ...checkoutQuery(id),
      networkMode: "always",
    });
    if (followedLedger >= head) {
      if (nextStep === (stage === "pay" ? "pay" : "schedule")) return;
      throw new Error("This checkout has moved on since you opened it. Nothing more was sent.");
    }
    await pause(POLL_INTERVAL_MS);
  }
  throw new Error("The server is catching up with the network. Nothing was sent: try again soon.");
}
