import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api } from "../api/client.ts";

export type Alert = Answer<"/api/invoices/alerts/{address}">["alerts"][number];
export type Subscription = Answer<"/api/invoices/subscriptions/{address}">["subscriptions"][number];
export type Preferences = Answer<"/api/invoices/preferences/{address}">["preferences"];

/** The signed-in wallet. */
export interface Own {
  address: string;
}

export const about = (address: string) => ({ params: { path: { address } } });

export const subscriptionsQuery = (address: string) =>
  queryOptions({
    queryKey: ["invoices", "subscriptions"],
    queryFn: async () =>
      (await answer(api.GET("/api/invoices/subscriptions/{address}", about(address))))
        .subscriptions,
    // A mail's link is followed somewhere else.
    refetchInterval: ({ state }) => (state.data?.some((each) => !each.confirmed) ? 3000 : false),
  });

export const preferencesQuery = (address: string) =>
  queryOptions({
    queryKey: ["invoices", "preferences"],
    queryFn: async () =>
      (await answer(api.GET("/api/invoices/preferences/{address}", about(address)))).preferences,
  });
