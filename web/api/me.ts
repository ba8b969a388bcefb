import { queryOptions } from "@tanstack/react-query";
import { type Answer, answer, api } from "./client.ts";

export type Me = Answer<"/api/v1/creators/me">["creator"];

/** The signed-in wallet's own profile. */
export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: async () => (await answer(api.GET("/api/v1/creators/me"))).creator,
});
