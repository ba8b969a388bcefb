import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { FollowedEvent, Rider } from "../../tips/indexing/rider.ts";
import { loadJars } from "../../payments/jars/mirror.ts";
import type { ChainContext } from "../context.ts";
import { Batch } from "../mandates/batch.ts";
import { referenceIn } from "../mandates/mandate.ts";
import { PRODUCT } from "../product.ts";
import { coverage } from "../progress.ts";
import { loadSchedules, saveSchedules } from "../schedules/store.ts";
import { ScheduleFinder, type Findings } from "./findings.ts";
import { Walk, type Scene } from "./walk.ts";

/** Moves mandates by the pages that the tips indexer reads. */
export function billingRider(context: ChainContext): Rider {
  const { settings } = context;
  const finder = new ScheduleFinder(context);
  return {
    async prepare(page, signal) {
      const findings = await finder.find(page, signal);
      const events = page.filter((event) => mayMatter(event, findings));
      if (events.length === 0) return undefined;

      return async (tx, tips, now) => {
        const scene = await loadScene(tx, events, findings);
        const walk = new Walk({ ...scene, findings, settings, now });
        walk.through(events, tips);
        await saveSchedules(tx, walk.changedSchedules());
        const published = await scene.batch.save(tx, settings, now);
        return { product: PRODUCT, payments: walk.payments, events: published };
      };
    },
  };
}

function mayMatter(event: FollowedEvent, { collections }: Findings): boolean {
  if (event.kind !== "tip") return event.kind !== "jar-created" && event.kind !== "splits-changed";
  return collections.has(event.id) || referenceIn(event.message) !== undefined;
}

/** All that the events can touch, in a fixed number of statements. */
async function loadScene(tx: Db, events: FollowedEvent[], findings: Findings): Promise<Scene> {
  const creations = [...findings.creations.values()];
  const references = [...creations, ...events.filter((event) => event.kind === "tip")].flatMap(
    ({ message }) => referenceIn(message) ?? [],
  );
  const scheduleIds = [
    ...findings.collections.values(),
    ...events.flatMap((event) => ("scheduleId" in event ? event.scheduleId : [])),
  ];
  const changedJars = events.flatMap((event) =>
    "jarId" in event && event.kind !== "tip" ? event.jarId : [],
  );

  const having = (column: string, type: string, values: (string | bigint)[]) => {
    const wanted = lookupSet("wanted", [...new Set(values)], { value: [type, (value) => value] });
    return sql`select id from ${wanted} join mandates on ${sql.ref(column)} = value`;
  };
  const batch = new Batch();
  const mandates = await batch.load(
    tx,
    sql`${having("reference", "text", references)}
      union ${having("schedule_id", "numeric", scheduleIds)}
      union ${having("jar_id", "text", changedJars)} where status = 'active'`,
  );
  const schedules = await loadSchedules(tx, scheduleIds, { lock: true });
  const jarIds = creations.map(({ jarId }) => jarId);
  const { gapFoundAt } = await coverage(tx);
  return { batch, mandates, schedules, gapFoundAt, jars: await loadJars(tx, jarIds) };
}
