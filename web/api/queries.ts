import { type Query, QueryClient } from "@tanstack/react-query";
import { session } from "./client.ts";
import { ApiError } from "./error.ts";

const MOST_RETRIES = 2;

const isRefusal = (error: Error) =>
  error instanceof ApiError && error.status >= 400 && error.status < 500;

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 10_000,
      retry: (failures, error) => failures < MOST_RETRIES && !isRefusal(error),
    },
    // By default, one made offline would wait unseen and run later: a surprise, with money.
    mutations: { networkMode: "always" },
  },
});

// One wallet's data must not be shown to the next, so query keys need not name the wallet.
session.subscribe(() => {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "public" });
});

/** Reloads the queries whose key begins with one of `keys`. */
export async function refresh(...keys: string[]): Promise<void> {
  const predicate = ({ queryKey: [first] }: Query) => keys.some((key) => key === first);
  // A first load is not restarted otherwise, though it may have begun before the change.
  await queries.cancelQueries({ predicate });
  await queries.invalidateQueries({ predicate });
}
