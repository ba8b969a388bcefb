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

/** An import, or release 0.1.0, may have stored an inbox or a number several times. They act as one. */
function withoutDuplicates(subscriptions: Subscription[]): Subscription[] {
  const merged = new Map<string | number, Subscription>();
  for (const each of subscriptions) {
    const key = each.channel === "webhook" ? each.id : each.destination || each.id;
    const first = merged.get(key);
    if (first) {
      const triggers = [...first.triggers, ...each.triggers];
      const muted = [...first.muted_triggers, ...each.muted_triggers];
      merged.set(key, {
        ...first,
        triggers,
        muted_triggers: muted,
        failed: first.failed + each.failed,
      });
    } else merged.set(key, each);
  }
  return [...merged.values()];
}

export const subscriptionsQuery = (address: string) =>
  queryOptions({
    queryKey: ["invoices", "subscriptions"],
    async queryFn() {
      const listed = await answer(api.GET("/api/invoices/subscriptions/{address}", about(address)));
      return withoutDuplicates(listed.subscriptions);
    },
    // A mail's link is followed somewhere else.
    refetchInterval: ({ state }) =>
      state.data?.some(({ confirmed }) => !confirmed) ? 3000 : false,
  });

export const isInTrouble = ({ channel, paused, failed, failing_since: since }: Subscription) =>
  channel === "webhook" && (paused || failed > 0 || since !== null);

export const preferencesQuery = (address: string) =>
  queryOptions({
    queryKey: ["invoices", "preferences"],
    queryFn: async () =>
      (await answer(api.GET("/api/invoices/preferences/{address}", about(address)))).preferences,
  });
