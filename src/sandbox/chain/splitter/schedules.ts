import type { EmittedEvent } from "../contract.ts";
import { emittedBy, u128 } from "../sc-values.ts";
import { Counter, Table } from "../storage.ts";
import type { Deployment } from "./deployment.ts";
import { refusal } from "./errors.ts";
import type { Jars } from "./jars.ts";
import * as layouts from "./layouts.ts";
import type { Schedule, Terms } from "./layouts.ts";
import type { Tips } from "./tips.ts";

const MAX_U32 = 2 ** 32 - 1;

/** Recurring tips: standing orders that anyone may collect from the supporter's allowance. */
export class Schedules {
  readonly table: Table<bigint, Schedule>;
  readonly #count: Counter;
  readonly #deployment: Deployment;
  readonly #jars: Jars;
  readonly #tips: Tips;

  constructor(deployment: Deployment, jars: Jars, tips: Tips) {
    const place = { storage: deployment.chain.storage, contractId: deployment.contractId };
    this.table = new Table({ ...place, name: "Recurring", keyParts: (id) => [u128(id)] });
    this.#count = new Counter({ ...place, name: "RecurringCount" });
    this.#deployment = deployment;
    this.#jars = jars;
    this.#tips = tips;
  }

  get(id: bigint): Schedule {
    const schedule = this.table.get(id);
    if (!schedule) throw refusal("RecurringNotFound");
    return schedule;
  }

  create(terms: Terms): { id: bigint; events: EmittedEvent[] } {
    const { chain, contractId, generation } = this.#deployment;
    if (terms.periodLedgers === 0) throw refusal("InvalidPeriod");
    this.#tips.check(terms.supporter, terms);
    const schedule = {
      ...terms,
      nextDueLedger: afterPeriod(chain.openLedger, terms),
      jarUid: this.#jars.get(terms.jarId).uid,
    };
    const id = this.#count.add(1n);
    this.table.set(id, schedule);
    const event = layouts.scheduleCreated(generation, id, schedule);
    return { id, events: [emittedBy(contractId, event)] };
  }

  update(id: bigint, changes: Pick<Terms, "amount" | "message">): EmittedEvent[] {
    const schedule = { ...this.get(id), ...changes };
    this.#tips.check(schedule.supporter, schedule);
    this.table.set(id, schedule);
    return [emittedBy(this.#deployment.contractId, layouts.scheduleUpdated(id, schedule))];
  }

  cancel(id: bigint, cancelledBy: string): EmittedEvent[] {
    const { contractId, generation } = this.#deployment;
    const { supporter, jarId } = this.get(id);
    if (cancelledBy !== supporter && cancelledBy !== this.#jars.table.get(jarId)?.owner) {
      throw refusal("NotAuthorized");
    }
    this.table.set(id, undefined);
    const event = layouts.scheduleCancelled(generation, id, { supporter, cancelledBy });
    return [emittedBy(contractId, event)];
  }

  /** Pays one period, counted from the old due ledger, so missed periods pile up. */
  collect(id: bigint): EmittedEvent[] {
    const { chain, contractId, generation, token } = this.#deployment;
    const schedule = this.get(id);
    const { supporter, amount, nextDueLedger } = schedule;
    if (chain.openLedger < nextDueLedger) throw refusal("NotDue");
    const { uid, splits } = this.#jars.get(schedule.jarId);
    if (generation === "latest" && uid !== schedule.jarUid) throw refusal("JarChanged");
    if (splits.every(({ to }) => to === supporter)) throw refusal("NoFundsMoved");
    if (token.allowance(supporter, contractId) < amount) throw refusal("InsufficientAllowance");
    if (token.balance(supporter) < amount) throw refusal("InsufficientBalance");
    this.table.set(id, { ...schedule, nextDueLedger: afterPeriod(nextDueLedger, schedule) });
    return this.#tips.pay(supporter, schedule, contractId);
  }
}

function afterPeriod(ledger: number, { periodLedgers }: Terms): number {
  return Math.min(ledger + periodLedgers, MAX_U32);
}
