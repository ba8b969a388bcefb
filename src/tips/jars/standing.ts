import { z } from "zod";
import type { Db } from "../../platform/database/database.ts";

export const splitsShape = z.array(z.object({ to: z.string(), bps: z.int() }));

export const standingShape = z.object({
  status: z
    .enum(["unregistered", "verified", "owned_by_another"])
    .describe("Offer to tip only when `verified`: otherwise the tip fails, or pays someone else."),
  splits: splitsShape.nullable().describe("How the chain divides a tip; null if not known."),
});

export type Standing = z.infer<typeof standingShape>;

/** How a wallet stands to a jar, as far as the chain has been followed. */
export async function jarStanding(
  db: Db,
  { jarId, wallet }: { jarId: string; wallet: string },
): Promise<Standing> {
  const jar = await db
    .selectFrom("jars")
    .select(["owner", "splits"])
    .where("id", "=", jarId)
    .executeTakeFirst();
  if (!jar?.owner) return { status: "unregistered", splits: null };
  return { status: jar.owner === wallet ? "verified" : "owned_by_another", splits: jar.splits };
}
