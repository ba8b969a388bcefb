import type { Nullable, Selectable } from "kysely";
import type { Db, Tables } from "../../platform/database/database.ts";
import type { ChargeRecord, MandateRecord } from "../mandates/mandate.ts";
import { positionIn, type PageQuery } from "../paging.ts";
import type { Schedule } from "../schedules/schedule.ts";

type Joined = Pick<
  Selectable<Tables["creators"]>,
  "slug" | "displayName" | "avatarUrl" | "claimedAt"
> &
  Pick<MandateRecord, "status" | "description" | "maxCharges" | "chargesPaid" | "endsAt"> &
  Pick<ChargeRecord, "mandateId" | "dueAt">;

export type PayerSchedule = Schedule & Nullable<Joined>;

/** Each with its merchant, mandate and open charge. It answers the row past the page too. */
export function schedulesOf(db: Db, wallet: string, page: PageQuery): Promise<PayerSchedule[]> {
  const before = positionIn(page);
  const query = db
    .selectFrom("schedules")
    .leftJoin("creators", "creators.wallet", "schedules.jarOwner")
    .leftJoin("mandates", "mandates.scheduleId", "schedules.id")
    .leftJoin("charges", (join) =>
      join
        .onRef("charges.mandateId", "=", "mandates.id")
        .on("charges.status", "in", ["scheduled", "failed"]),
    )
    .selectAll("schedules")
    .select(["slug", "displayName", "avatarUrl", "claimedAt", "dueAt"])
    .select(["mandates.id as mandateId", "mandates.status", "description"])
    .select(["maxCharges", "chargesPaid", "endsAt"])
    .where("supporter", "=", wallet)
    .where("cancelled", "=", false)
    .orderBy("schedules.id", "desc")
    .limit(page.limit + 1);
  return (
    before === undefined ? query : query.where("schedules.id", "<", BigInt(before))
  ).execute();
}
