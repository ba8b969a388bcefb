// A lease only saves duplicate work: what keeps the books right is that a page commits only from the
// place where it started. Leases go by the database's clock, since those of processes may differ.
import { type RawBuilder, sql } from "kysely";
import { SECOND } from "../platform/clock.ts";

export const LEASE = 15 * SECOND;
export const RENEW_EVERY = LEASE / 3;
/** How often a job without the lease asks for it. */
export const STANDBY_WAIT = SECOND;

export const NO_LEASE = { leaseHolder: null, leasedUntil: null };

export function leaseFor(holder: string): { leaseHolder: string; leasedUntil: RawBuilder<Date> } {
  return { leaseHolder: holder, leasedUntil: sql`now() + ${LEASE} * interval '1 millisecond'` };
}

export function isFreeFor(holder: string): RawBuilder<boolean> {
  return sql`(lease_holder = ${holder} or lease_holder is null or leased_until <= now())`;
}
