import { sql, type RawBuilder } from "kysely";
import { DAY, later, MINUTE, type Clock } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import type { Job } from "../platform/loop.ts";
import type { DeliveryPolicies } from "./policy.ts";

/** Leaves the database to deliveries and requests most of the time. */
const BETWEEN_BATCHES = 50;

/** Deletes history that is past its retention, a bounded batch of each kind a run. */
export class Pruner implements Job {
  readonly name = "pruner";
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #settings: Settings;
  readonly #policies: DeliveryPolicies;
  #lastEventSeen = 0;

  constructor({
    db,
    clock,
    settings,
    policies = {},
  }: {
    db: Db;
    clock: Clock;
    settings: Settings;
    policies?: DeliveryPolicies;
  }) {
    this.#db = db;
    this.#clock = clock;
    this.#settings = settings;
    this.#policies = policies;
  }

  async runOnce(): Promise<number> {
    const successDays = this.#settings.WEBHOOK_DELIVERY_RETENTION_DAYS;
    const failureDays = this.#settings.WEBHOOK_DELIVERY_FAILURE_RETENTION_DAYS;
    const failed = sql`state = 'failed' ${this.#unlessKept(sql`event_seq`, failureDays)}`;
    const fullBatches = [
      await this.#prune("attempts", sql`success`, "attempted_at", successDays),
      await this.#prune("attempts", sql`not success`, "attempted_at", failureDays),
      await this.#prune("deliveries", sql`state = 'delivered'`, "settled_at", successDays),
      await this.#prune("deliveries", sql`state = 'digested'`, "settled_at", successDays),
      await this.#prune("requeues", sql`true`, "requeued_at", failureDays),
      await this.#prune("quotas", sql`true`, "ends_at", 1),
      await this.#prune("deliveries", failed, "settled_at", failureDays),
    ];
    // Events go last, since each is kept for as long as a delivery refers to it.
    if (fullBatches.includes(true) || (await this.#pruneEvents())) return BETWEEN_BATCHES;
    return this.#settings.WEBHOOK_DELIVERY_PRUNE_INTERVAL_MINUTES * MINUTE;
  }

  async #prune(
    table: string,
    kind: RawBuilder<unknown>,
    time: string,
    days: number,
  ): Promise<boolean> {
    if (days === 0) return false;
    const batch = this.#settings.WEBHOOK_DELIVERY_PRUNE_BATCH_SIZE;
    const { numAffectedRows } = await sql`
      delete from ${sql.table(table)} where ctid = any(array(
        select ctid from ${sql.table(table)}
        where ${kind} and ${sql.ref(time)} < ${this.#cutoff(days)}
        order by ${sql.ref(time)} limit ${batch}
        for update skip locked
      ))`.execute(this.#db);
    return Number(numAffectedRows) === batch;
  }

  /** Walks from the oldest event to the first one that is too young, past those still needed. */
  async #pruneEvents(): Promise<boolean> {
    const days = this.#settings.NOTIFICATION_RETENTION_DAYS;
    if (days === 0) return false;
    const batch = this.#settings.WEBHOOK_DELIVERY_PRUNE_BATCH_SIZE;
    const { rows } = await sql<{ last: number }>`
      with old as (
        select seq from (
          select seq, created_at from events where seq > ${this.#lastEventSeen}
          order by seq limit ${batch}
        ) next where created_at < ${this.#cutoff(days)}
      ), pruned as (
        delete from events where seq = any(array(
          select seq from old
          where not exists (select from deliveries where event_seq = old.seq offset 0)
            ${this.#unlessKept(sql`old.seq`, days)}
        ))
      )
      select max(seq) as last from old having count(*) = ${batch}`.execute(this.#db);
    this.#lastEventSeen = rows[0]?.last ?? 0;
    return this.#lastEventSeen > 0;
  }

  /** Conditions that spare the event `seq` while its product keeps it for longer than `days`. */
  #unlessKept(seq: RawBuilder<unknown>, days: number): RawBuilder<unknown> {
    const conditions = Object.entries(this.#policies).map(([product, { keptDays = 0 }]) =>
      keptDays <= days
        ? sql``
        : sql`and not exists (
            select from events kept where kept.seq = ${seq}
              and product = ${product} and created_at >= ${this.#cutoff(keptDays)} offset 0
          )`,
    );
    return sql`${sql.join(conditions, sql` `)}`;
  }

  #cutoff(days: number): Date {
    return later(this.#clock(), -days * DAY);
  }
}
