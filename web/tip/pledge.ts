import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";
import { savedStore, useStore } from "../app/store.ts";
import type { Tip } from "../wallet/tip-call.ts";

export type MonthlyTerms = NonNullable<Answer<"/v1/membership_terms">["monthly"]>;

/** A monthly tip that is being set up. */
export interface Pledge {
  id: string;
  amountRaw: string;
  message: string;
  terms: MonthlyTerms;
}

/** Null where a monthly tip would not be collected. */
export const monthlyTermsQuery = queryOptions({
  queryKey: ["public", "monthly"],
  queryFn: async () => (await answer(api.GET("/v1/membership_terms"))).monthly,
});

/** By creator. They are saved, so that whoever leaves after the first payment can finish later. */
const pledges = savedStore<Record<string, Pledge | undefined>>("pledges");

export function usePledge(creatorId: string): Pledge | undefined {
  return useStore(pledges)?.[creatorId];
}

export function beginPledge(
  creatorId: string,
  { amount, message }: Tip,
  terms: MonthlyTerms,
): void {
  const pledge = { id: `${creatorId} ${Date.now()}`, amountRaw: String(amount), message, terms };
  pledges.set({ ...pledges.get(), [creatorId]: pledge });
}

export function endPledge(creatorId: string): void {
  pledges.set({ ...pledges.get(), [creatorId]: undefined });
}
