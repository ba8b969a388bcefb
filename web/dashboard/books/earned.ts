import { queryOptions } from "@tanstack/react-query";
import { money, shortAddress } from "../../../src/platform/words.ts";
import { answer, api } from "../../api/client.ts";
import { config } from "../../app/config.ts";

export const readEarnings = (query: { limit?: number; offset?: number }) =>
  answer(api.GET("/api/v1/analytics/earnings", { params: { query } }));

/** The wallet's totals, and the jars that paid it most. */
export const earningsQuery = queryOptions({
  queryKey: ["books", "earned"],
  queryFn: () => readEarnings({}),
});

/** A share is earned whether the contract paid it at once or held it. */
export function earned(row: { totalEarnedRaw: string; heldRaw: string }): bigint {
  return BigInt(row.totalEarnedRaw) + BigInt(row.heldRaw);
}

/** Another token's decimals are not known. */
export function inToken(raw: bigint | string, token: string): string {
  return token === config.tokenId ? money(raw) : `${raw} base units of ${shortAddress(token)}`;
}
