import type { Profile } from "../accounts/profiles.ts";
import type { EventPosition } from "../chain/chain-event.ts";
import type { JarEvent } from "../chain/contracts/tip-splitter.ts";
import type { NewSchedule, Payment, PaymentsEvent, ScheduleChange } from "../payments/payment.ts";
import { meets, referenceIn } from "../payments/references.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Batch } from "./mandates/batch.ts";
import { type EndReason, isOverdue, type Outlook } from "./mandates/life-cycle.ts";
import { newMandate, termsOf, type MandateRecord } from "./mandates/mandate.ts";
import { newSchedule, shortestPeriod, timeOf, type Schedule } from "./schedules/schedule.ts";

/** What a page's events leave unsaid about schedules. */
export interface ScheduleLookups {
  /** When each payer's allowance expires. */
  allowances: Map<string, Date | null>;
  /** Measured only for a page with a creation or a collection. */
  secondsPerLedger: number;
}

/** All that a page's events can touch or depend on. */
export interface PageContext extends ScheduleLookups {
  batch: Batch;
  mandates: MandateRecord[];
  schedules: Map<bigint, Schedule>;
  /** By wallet. */
  merchants: Map<string, Profile>;
  gapFoundAt: Date | null;
  settings: Settings;
  now: Date;
}

/** Moves the batch's mandates by the events, in memory, and returns the schedules that changed. */
export function applyPage(context: PageContext, events: PaymentsEvent[]): Schedule[] {
  const page = new PageApplier(context);
  for (const event of events) page.apply(event);
  return page.changedSchedules();
}

class PageApplier {
  readonly #context: PageContext;
  readonly #batch: Batch;
  readonly #changed = new Set<Schedule>();
  /** Mandate ids. */
  readonly #byReference = new Map<string | undefined, string>();
  readonly #bySchedule = new Map<bigint, string>();
  readonly #byJar = new Map<string, Set<string>>();

  constructor(context: PageContext) {
    this.#context = context;
    this.#batch = context.batch;
    for (const mandate of context.mandates) this.#note(mandate);
  }

  apply(event: PaymentsEvent): void {
    if (event.kind === "payment") this.#paid(event);
    else if (event.kind === "schedule-created") this.#created(event);
    else if ("scheduleId" in event) this.#altered(event);
    else this.#jarChanged(event);
  }

  changedSchedules(): Schedule[] {
    return [...this.#changed].map((schedule) => {
      const id = this.#bySchedule.get(schedule.id);
      const mandate = id === undefined ? undefined : this.#batch.get(id);
      return { ...schedule, collecting: shouldCollect(schedule, mandate, this.#context.settings) };
    });
  }

  #paid(event: Payment): void {
    const payment = { payer: event.from, amount: event.amount, txHash: event.txHash };
    const schedule = this.#collected(event);
    const own =
      schedule &&
      (this.#at(event, this.#bySchedule.get(schedule.id)) ?? this.#join(schedule, event));
    const named = this.#at(event, this.#byReference.get(event.reference));

    if (own && (own.status === "active" || (own.isMembership && !named))) {
      const outlook = this.#outlook(schedule, event);
      if (meets(event, termsOf(own)))
        this.#batch.apply(own.id, { kind: "collection", payment, outlook });
      else this.#revoke(own, "terms_changed");
    } else if (named) {
      const isLate = isOverdue(named, event.closedAt);
      this.#batch.apply(named.id, { kind: "payment", payment, isLate });
    }
  }

  /** Moves on the schedule that made this payment, if one did. */
  #collected(event: Payment): Schedule | undefined {
    const { scheduleId: id } = event;
    const schedule = id === undefined ? undefined : this.#context.schedules.get(id);
    if (!schedule) return undefined;
    const nextDueLedger = schedule.nextDueLedger + schedule.periodLedgers;
    // Missed periods pile up on chain. Counting from this collection keeps them from a burst.
    const collectFrom = Math.max(nextDueLedger, event.ledger + schedule.periodLedgers);
    return this.#change(schedule, event, { nextDueLedger, collectFrom, failures: 0, heldBy: null });
  }

  #join(schedule: Schedule, event: Payment): MandateRecord | undefined {
    const { id: scheduleId, jarId, jarOwner, amount, periodLedgers, periodSeconds } = schedule;
    if (!event.isMembership || schedule.cancelled || !jarOwner) return undefined;
    const merchant = this.#context.merchants.get(jarOwner);
    // If the jar has been renamed since, the profile may or may not have followed it yet.
    if (!merchant?.claimedAt || ![jarId, event.currentJarId].includes(merchant.jarId))
      return undefined;
    const mandate = newMandate({
      ...{ scheduleId, jarId, jarOwner, amount, periodLedgers, periodSeconds },
      merchant: merchant.accountId,
      isMembership: true,
      payer: schedule.supporter,
      activatedBy: event.id,
      createdAt: this.#context.now,
    });
    schedule.mayJoin = false;
    return this.#note(this.#batch.open(mandate));
  }

  #created(event: NewSchedule): void {
    const { schedules, secondsPerLedger } = this.#context;
    const { scheduleId, supporter, id: eventId } = event;
    if (schedules.has(scheduleId)) return;
    const schedule = newSchedule(event, secondsPerLedger);
    schedules.set(scheduleId, schedule);
    this.#changed.add(schedule);

    const mandate = this.#at(event, this.#byReference.get(referenceIn(schedule.message)));
    if (!mandate || isOverdue(mandate, event.closedAt) || !hasTermsOf(schedule, mandate)) return;
    const outlook = this.#outlook(schedule, event);
    const input = { kind: "schedule", supporter, scheduleId, eventId, outlook } as const;
    this.#note(this.#batch.apply(mandate.id, input));
  }

  #altered(event: ScheduleChange): void {
    const schedule = this.#context.schedules.get(event.scheduleId);
    if (!schedule || event.id <= schedule.eventId) return;
    const mandate = this.#at(event, this.#bySchedule.get(schedule.id));
    if (event.kind === "schedule-cancelled") {
      this.#change(schedule, event, { cancelled: true });
      if (mandate) this.#revoke(mandate, "schedule_cancelled");
      return;
    }
    const { amount, message } = event;
    const mayJoin = schedule.mayJoin && referenceIn(message) === undefined;
    this.#change(schedule, event, { amount, message, mayJoin });
    if (mandate?.status !== "active") return;
    if (mandate.isMembership) this.#batch.reprice(mandate.id, amount);
    else if (!hasTermsOf(schedule, mandate)) this.#revoke(mandate, "terms_changed");
  }

  /** A rename ends mandates too: their schedules still name the old id. */
  #jarChanged(event: JarEvent): void {
    for (const id of this.#byJar.get(event.jarId) ?? []) {
      const { status, activatedBy, jarOwner } = this.#batch.get(id);
      if (status !== "active" || event.id < (activatedBy ?? "")) continue;
      if (event.kind === "jar-transferred" && event.newOwner === jarOwner) continue;
      const mandate = this.#at(event, id);
      if (mandate) this.#revoke(mandate, "jar_changed");
    }
  }

  /** The mandate as the event finds it: expired, if the event came too late and no gap is open. */
  #at({ closedAt }: EventPosition, id: string | undefined): MandateRecord | undefined {
    if (id === undefined) return undefined;
    return this.#batch.apply(id, {
      kind: "time",
      at: closedAt,
      gapFoundAt: this.#context.gapFoundAt,
    });
  }

  #revoke({ id }: MandateRecord, reason: EndReason): void {
    this.#batch.apply(id, { kind: "revoked", reason });
  }

  #change(schedule: Schedule, { id }: EventPosition, changes: Partial<Schedule>): Schedule {
    this.#changed.add(schedule);
    if (id > schedule.eventId) schedule.eventId = id;
    return Object.assign(schedule, changes);
  }

  #note(mandate: MandateRecord): MandateRecord {
    const { id, reference, scheduleId, jarId } = mandate;
    this.#byReference.set(reference, id);
    if (scheduleId !== null) this.#bySchedule.set(scheduleId, id);
    this.#byJar.set(jarId, (this.#byJar.get(jarId) ?? new Set<string>()).add(id));
    return mandate;
  }

  #outlook({ collectFrom, supporter }: Schedule, { ledger, closedAt }: EventPosition): Outlook {
    const { secondsPerLedger, allowances } = this.#context;
    const dueAt = timeOf(collectFrom, { ledger, closedAt, secondsPerLedger });
    return { dueAt, allowanceExpiresAt: allowances.get(supporter) ?? null };
  }
}

function hasTermsOf(schedule: Schedule, mandate: MandateRecord): boolean {
  return (
    referenceIn(schedule.message) === mandate.reference &&
    schedule.jarId === mandate.jarId &&
    schedule.jarOwner === mandate.jarOwner &&
    schedule.amount === mandate.amount &&
    schedule.periodLedgers === mandate.periodLedgers
  );
}

/** Whether we pay the fees to collect a schedule. Anyone can make one, of any size. */
function shouldCollect(
  { cancelled, mayJoin, amount, periodLedgers, periodSeconds }: Schedule,
  mandate: MandateRecord | undefined,
  settings: Settings,
): boolean {
  if (cancelled || !(mandate ? mandate.status === "active" : mayJoin)) return false;
  // The API has held its own mandates to the minimums of their day.
  if (mandate?.isMembership === false) return true;
  const shortest = shortestPeriod(settings, periodSeconds / periodLedgers);
  return amount >= settings.COLLECT_MIN_AMOUNT && periodLedgers >= shortest;
}
