import type { RawBuilder } from "kysely";
import { publish, type NewEvent } from "../../delivery/events.ts";
import { addReferences, type Reference } from "../../payments/references.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { atomically, type Db } from "../../platform/database/database.ts";
import type { BillingContext } from "../context.ts";
import { PRODUCT } from "../product.ts";
import { stopCollecting } from "../schedules/store.ts";
import { advance, hasEnded, type MandateInput, type State, type Step } from "./life-cycle.ts";
import { idOfStep, termsOf, type ChargeRecord, type MandateRecord } from "./mandate.ts";
import { showCharge, showMandate } from "./shapes.ts";
import { loadStates, saveRecords } from "./store.ts";

/** Mandates, moved in memory and then written together. */
export class Batch {
  readonly #states = new Map<string, State>();
  readonly #changed = new Set<string>();
  readonly #charges = new Map<string, ChargeRecord>();
  readonly #steps: Step[] = [];
  readonly #references: Reference[] = [];

  /** `query` selects ids of mandates, which stay locked until the commit. */
  async load(tx: Db, query: RawBuilder<unknown>): Promise<MandateRecord[]> {
    const states = await loadStates(tx, query);
    for (const state of states) this.#states.set(state.mandate.id, state);
    return states.map(({ mandate }) => mandate);
  }

  get(id: string): MandateRecord {
    return this.#state(id).mandate;
  }

  open(mandate: MandateRecord): MandateRecord {
    this.#states.set(mandate.id, { mandate });
    const { reference, merchant: accountId } = mandate;
    this.#references.push({ ...termsOf(mandate), reference, accountId });
    return this.apply(mandate.id, { kind: "opened" });
  }

  apply(id: string, input: MandateInput): MandateRecord {
    for (const step of advance(this.#state(id), input)) {
      this.#put(step, step.charge);
      this.#steps.push(step);
    }
    return this.get(id);
  }

  /** A member has changed their amount. No event tells of that. */
  reprice(id: string, amount: bigint): void {
    const state = this.#state(id);
    const mandate = { ...state.mandate, amount };
    const open = state.open && { ...state.open, amount };
    this.#put({ mandate, open }, open);
  }

  /** Collections whose events were lost prove no payment, but do count toward `maxCharges`. */
  countUnseen(id: string, collections: number): void {
    const { mandate, open } = this.#state(id);
    const chargesPaid = mandate.chargesPaid + collections;
    this.#put({ mandate: { ...mandate, chargesPaid }, open }, undefined);
    this.apply(id, { kind: "recounted" });
  }

  /** Returns the events, for the caller to publish last in the same transaction. */
  async save(tx: Db, settings: Settings, now: Date): Promise<NewEvent[]> {
    const mandates = [...this.#changed].map((id) => this.get(id));
    await saveRecords(tx, mandates, [...this.#charges.values()]);
    await addReferences(tx, this.#references);
    const endedSchedules = mandates.filter(hasEnded).flatMap(({ scheduleId }) => scheduleId ?? []);
    await stopCollecting(tx, endedSchedules);

    return this.#steps.map(({ type, mandate, charge }) => {
      const id = idOfStep("evt", mandate);
      const data = charge ? showCharge(charge) : showMandate(mandate, settings);
      const body = { id, type, createdAt: now, sequence: mandate.sequence, data };
      return { id, type, recipient: mandate.merchant, payload: JSON.stringify(body) };
    });
  }

  #put(state: State, charge: ChargeRecord | undefined): void {
    this.#states.set(state.mandate.id, state);
    this.#changed.add(state.mandate.id);
    if (charge) this.#charges.set(charge.id, charge);
  }

  #state(id: string): State {
    const state = this.#states.get(id);
    if (!state) throw new Error("The mandate has not been loaded.");
    return state;
  }
}

/** Commits what `work` does to mandates, with its events. */
export function changeMandates<Result>(
  { db, clock, settings }: BillingContext,
  work: (batch: Batch, tx: Db) => Promise<Result>,
): Promise<Result> {
  return atomically(db, async (tx) => {
    const batch = new Batch();
    const result = await work(batch, tx);
    const now = clock();
    await publish(tx, PRODUCT, await batch.save(tx, settings, now), now);
    return result;
  });
}
