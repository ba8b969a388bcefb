import type { EventPosition } from "../../chain/chain-event.ts";
import type { RecurringEvent } from "../../chain/contracts/recurring.ts";
import type { JarEvent } from "../../chain/contracts/tip-splitter.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { BookedTip, FollowedEvent } from "../../tips/indexing/rider.ts";
import { ownerAt, type Jar } from "../../payments/jars/jar.ts";
import type { Batch } from "../mandates/batch.ts";
import { type EndReason, isOverdue, type Outlook } from "../mandates/life-cycle.ts";
import { newMandate, referenceIn, type MandateRecord } from "../mandates/mandate.ts";
import { newSchedule, timeOf, type Schedule } from "../schedules/schedule.ts";
import type { CreationEvent } from "./creations.ts";
import type { Findings } from "./findings.ts";
import { hasTermsOf, pays, shouldCollect } from "./terms.ts";

export interface Scene {
  batch: Batch;
  mandates: MandateRecord[];
  schedules: Map<bigint, Schedule>;
  jars: Map<string, Jar>;
  gapFoundAt: Date | null;
}

type Surroundings = Scene & { findings: Findings; settings: Settings; now: Date };

/** One page, in memory and in chain order: what each event means for schedules and mandates. */
export class Walk {
  readonly payments: BookedTip[] = [];
  readonly #around: Surroundings;
  readonly #batch: Batch;
  readonly #changed = new Set<Schedule>();
  /** Mandate ids. */
  readonly #byReference = new Map<string | undefined, string>();
  readonly #bySchedule = new Map<bigint, string>();
  readonly #byJar = new Map<string, Set<string>>();

  constructor(around: Surroundings) {
    this.#around = around;
    this.#batch = around.batch;
    for (const mandate of around.mandates) this.#note(mandate);
  }

  /** `tips` are those of the events that are new. */
  through(events: FollowedEvent[], tips: BookedTip[]): void {
    const fresh = new Map(tips.map((tip) => [tip.event.id, tip]));
    for (const event of events) {
      const tip = fresh.get(event.id);
      fresh.delete(event.id);
      if (event.kind === "tip") {
        if (tip && this.#tipped(tip)) this.payments.push(tip);
      } else if (event.kind === "schedule-created") this.#created(event);
      else if ("scheduleId" in event) this.#altered(event);
      else this.#jarChanged(event);
    }
  }

  changedSchedules(): Schedule[] {
    return [...this.#changed].map((schedule) => {
      const id = this.#bySchedule.get(schedule.id);
      const mandate = id === undefined ? undefined : this.#batch.get(id);
      return { ...schedule, collecting: shouldCollect(schedule, mandate, this.#around.settings) };
    });
  }

  /** Answers whether it was a payment. */
  #tipped(tip: BookedTip): boolean {
    const { event } = tip;
    const payment = { payer: event.from, amount: event.amount, txHash: event.txHash };
    const schedule = this.#collected(tip);
    const own =
      schedule && (this.#at(event, this.#bySchedule.get(schedule.id)) ?? this.#join(schedule, tip));
    const named = this.#at(event, this.#byReference.get(referenceIn(event.message)));

    if (own && (own.status === "active" || (own.isMembership && !named))) {
      const isPaid = pays(tip, own);
      const outlook = this.#outlook(schedule, event);
      if (isPaid) this.#batch.apply(own.id, { kind: "collection", payment, outlook });
      else this.#revoke(own, "terms_changed");
      return isPaid;
    }
    if (!named || !pays(tip, named)) return false;
    this.#batch.apply(named.id, {
      kind: "payment",
      payment,
      isLate: isOverdue(named, event.closedAt),
    });
    return true;
  }

  /** Moves on the schedule that paid this tip, if one did. */
  #collected({ event }: BookedTip): Schedule | undefined {
    const id = this.#around.findings.collections.get(event.id);
    const schedule = id === undefined ? undefined : this.#around.schedules.get(id);
    if (!schedule) return undefined;
    const nextDueLedger = schedule.nextDueLedger + schedule.periodLedgers;
    // Missed periods pile up on chain. Counting from this collection keeps them from a burst.
    const collectFrom = Math.max(nextDueLedger, event.ledger + schedule.periodLedgers);
    return this.#change(schedule, event, { nextDueLedger, collectFrom, failures: 0, heldBy: null });
  }

  #join(schedule: Schedule, tip: BookedTip): MandateRecord | undefined {
    const { id: scheduleId, jarId, jarOwner, amount, periodLedgers, periodSeconds } = schedule;
    if (!schedule.mayJoin || schedule.cancelled || !tip.creator || !jarOwner) return undefined;
    const mandate = newMandate({
      ...{ scheduleId, jarId, jarOwner, amount, periodLedgers, periodSeconds },
      merchant: tip.creator.id,
      isMembership: true,
      payer: schedule.supporter,
      activatedBy: tip.event.id,
      createdAt: this.#around.now,
    });
    if (!pays(tip, mandate)) return undefined;
    schedule.mayJoin = false;
    return this.#note(this.#batch.open(mandate));
  }

  #created(event: CreationEvent): void {
    const { findings, schedules, jars } = this.#around;
    const { scheduleId, supporter, id: eventId } = event;
    const creation = findings.creations.get(scheduleId);
    if (!creation || schedules.has(scheduleId)) return;
    const { ownerToday, ...agreed } = creation;
    const jar = jars.get(creation.jarId);
    const jarOwner = jar ? ownerAt(jar, eventId) : ownerToday;
    const terms = { ...agreed, id: scheduleId, eventId, supporter, jarOwner };
    const schedule = newSchedule(terms, findings.secondsPerLedger);
    schedules.set(scheduleId, schedule);
    this.#changed.add(schedule);

    const mandate = this.#at(event, this.#byReference.get(referenceIn(schedule.message)));
    if (!mandate || isOverdue(mandate, event.closedAt) || !hasTermsOf(schedule, mandate)) return;
    const outlook = this.#outlook(schedule, event);
    const input = { kind: "schedule", supporter, scheduleId, eventId, outlook } as const;
    this.#note(this.#batch.apply(mandate.id, input));
  }

  #altered(event: Exclude<RecurringEvent, CreationEvent>): void {
    const schedule = this.#around.schedules.get(event.scheduleId);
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
      gapFoundAt: this.#around.gapFoundAt,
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
    const { secondsPerLedger, allowances } = this.#around.findings;
    const dueAt = timeOf(collectFrom, { ledger, closedAt, secondsPerLedger });
    return { dueAt, allowanceExpiresAt: allowances.get(supporter) ?? null };
  }
}
