import { queryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client.ts";

export const stateQuery = queryOptions({
  queryKey: ["public", "sandbox", "state"],
  queryFn: () => answer(api.GET("/api/v1/sandbox/state")),
  refetchInterval: 1000,
});
