import { useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client.ts";
import { ApiError } from "../api/error.ts";
import { queries } from "../api/queries.ts";
import { store } from "../app/store.ts";

const KEY = "ledgerbell.admin-token";

/** `ADMIN_TOKEN`. It outlives a reload, but not its tab. */
export const adminToken = store(sessionStorage.getItem(KEY) ?? undefined);

adminToken.subscribe(() => {
  const token = adminToken.get();
  if (token === undefined) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, token);
  queries.removeQueries({ queryKey: ["admin"] });
});

/** The options of a query that stays current while its page is in view. */
export const watched = { refetchInterval: 5000, staleTime: 0 };

export function isWrongToken(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

/** Makes a call with the token, and asks for a new one if it is refused. */
export async function asOperator<Body>(
  call: (headers: { authorization: string }) => Promise<{ data?: Body }>,
): Promise<Body> {
  try {
    return await answer(call({ authorization: `Bearer ${adminToken.get() ?? ""}` }));
  } catch (error) {
    if (isWrongToken(error)) adminToken.set(undefined);
    throw error;
  }
}

/** The server's judgement of its health. No screen makes one of its own. */
export function useChecks() {
  return useQuery({
    ...watched,
    queryKey: ["admin", "checks"],
    queryFn: () => asOperator((headers) => api.GET("/api/admin/checks", { headers })),
  });
}
