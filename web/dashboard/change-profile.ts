import { answer, api } from "../api/client.ts";
import { type Me, meQuery } from "../api/me.ts";
import { queries, refresh } from "../api/queries.ts";

type Changes = Partial<Pick<Me, "displayName" | "bio" | "avatarUrl" | "email" | "phone">>;

/** Shows the profile that a change answers with, here and on the tip page. */
export function showProfile({ creator }: { creator: Me }): Me {
  queries.setQueryData(meQuery.queryKey, creator);
  // A read that began before the change would bring the old profile back.
  void refresh("public", ...(queries.isFetching(meQuery) ? meQuery.queryKey : []));
  return creator;
}

export async function changeProfile(body: Changes): Promise<Me> {
  return showProfile(await answer(api.PATCH("/api/v1/creators/me", { body })));
}
