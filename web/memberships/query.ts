import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api, session } from "../api/client.ts";

type Page = Answer<"/v1/memberships">;
export type Membership = Page["data"][number];
export type Allowance = Page["allowance"];

/** Some wallets cannot sign in, and must still be able to cancel. They see what the chain shows. */
function pageOf(address: string, cursor?: string): Promise<Page> {
  const query = { cursor };
  return answer(
    session.get()
      ? api.GET("/v1/memberships", { params: { query } })
      : api.GET("/v1/memberships/{address}", { params: { query, path: { address } } }),
  );
}

/** Every page, since a renewal has to cover them all. */
export function membershipsQuery(address: string) {
  return queryOptions({
    queryKey: ["memberships", address],
    staleTime: 0,
    refetchInterval: 15_000,
    async queryFn() {
      let page = await pageOf(address);
      const memberships = [...page.data];
      while (page.nextCursor !== null) {
        page = await pageOf(address, page.nextCursor);
        memberships.push(...page.data);
      }
      return { memberships, allowance: page.allowance };
    },
  });
}
