import { sql } from "kysely";
import { streamStatus, type StreamStatus } from "../../chain/status.ts";
import { type NewEvent, publish } from "../../delivery/events.ts";
import { type Clock, HOUR, later, MINUTE, SECOND, unixSeconds } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Job } from "../../platform/loop.ts";
import { isCaughtUp, KEY_PREFIX } from "../indexing/progress.ts";
import { PRODUCT } from "../product.ts";
import { loadTokens } from "../state/store.ts";
import { remind } from "./announce.ts";
import type { Reminder } from "./payload.ts";

interface ReminderSenderOptions {
  db: Db;
  clock: Clock;
  settings: Pick<Settings, "DUE_WARNING_HOURS">;
}

const INVOICES_PER_RUN = 500;
const BETWEEN_PASSES = 5 * SECOND;

/** How long a follower that gets nowhere is waited for. */
const PATIENCE = MINUTE;

/** Tells the parties of a funded invoice, once each, that it is due soon and that it is overdue. */
export class ReminderSender implements Job {
  readonly name = "invoice reminders";
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #warningHours: number;
  #follower: { place: string; since: Date } | undefined;

  constructor({ db, clock, settings }: ReminderSenderOptions) {
    this.#db = db;
    this.#clock = clock;
    this.#warningHours = settings.DUE_WARNING_HOURS;
  }

  async runOnce(): Promise<number> {
    const now = this.#clock();
    const status = await streamStatus(this.#db, PRODUCT);
    if (this.#isFollowerOnItsWay(status, now)) return SECOND;
    // The event that is set aside may be the payment.
    const skipped = status?.waiting.map(({ key }) => key) ?? [];
    const counts = [
      await this.#send(
        "invoice_due_soon",
        unixSeconds(later(now, this.#warningHours * HOUR)),
        skipped,
        now,
      ),
      await this.#send("invoice_overdue", unixSeconds(now) - 1, skipped, now),
    ];
    return counts.includes(INVOICES_PER_RUN) ? 0 : BETWEEN_PASSES;
  }

  /**
   * After downtime, an invoice that looks overdue may have been paid in a ledger still to be read.
   * An RPC outage is another matter: what we know is then the best there is.
   */
  #isFollowerOnItsWay(status: StreamStatus | undefined, now: Date): boolean {
    const place = `${status?.cursor ?? ""} ${status?.cursorLedger ?? ""}`;
    if (place !== this.#follower?.place) this.#follower = { place, since: now };
    return !isCaughtUp(status, now) && now < later(this.#follower.since, PATIENCE);
  }

  /** Handles invoices that wait for `next` and are due by `dueBy`, and returns how many. */
  #send(next: Reminder, dueBy: number, skipped: string[], now: Date): Promise<number> {
    return this.#db.transaction().execute(async (tx) => {
      const invoices = await tx
        .selectFrom("invoices")
        .selectAll()
        .where("nextReminder", "=", next)
        .where("dueDate", "<=", dueBy)
        .where(sql<boolean>`${KEY_PREFIX}::text || id <> all(${skipped}::text[])`)
        .orderBy("dueDate")
        .limit(INVOICES_PER_RUN)
        .forUpdate()
        .skipLocked()
        .execute();
      if (invoices.length === 0) return 0;

      const addresses = invoices.map(({ token }) => token);
      const tokens = await loadTokens(tx, addresses);
      const sent = invoices.map((invoice): Sent => {
        // Once it is overdue, a warning that was missed is no longer true.
        const trigger = invoice.dueDate < unixSeconds(now) ? "invoice_overdue" : "invoice_due_soon";
        const reminder = { trigger, warningHours: this.#warningHours } as const;
        const events = remind(invoice, reminder, tokens.get(invoice.token)).filter(
          (event) => !invoice.reminded.includes(markOf(event)),
        );
        return { id: invoice.id, trigger, events };
      });
      await markReminded(tx, sent);
      const events = sent.flatMap((each) => each.events);
      await publish(tx, PRODUCT, events, now);
      return invoices.length;
    });
  }
}

interface Sent {
  id: number;
  trigger: Reminder;
  events: NewEvent[];
}

function markOf({ type, recipient }: NewEvent): string {
  return `${type} ${recipient}`;
}

async function markReminded(tx: Db, sent: Sent[]): Promise<void> {
  const rows = lookupSet("sent", sent, {
    id: ["bigint", ({ id }) => id],
    next: ["text", ({ trigger }) => (trigger === "invoice_due_soon" ? "invoice_overdue" : null)],
    marks: ["text", ({ events }) => events.map(markOf).join()],
  });
  await sql`
    update invoices set next_reminder = next, reminded = reminded || string_to_array(marks, ',')
    from ${rows} where invoices.id = sent.id`.execute(tx);
}
