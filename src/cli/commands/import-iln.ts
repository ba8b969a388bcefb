import { setTimeout as sleep } from "node:timers/promises";
import { createEngine } from "../../app/engine.ts";
import { createIndexer } from "../../app/indexing.ts";
import { readSettings } from "../../app/settings.ts";
import { openStorage } from "../../app/storage.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import type { Engine } from "../../engine/engine.ts";
import { copySubscriptions, refuseTakenIds, type Copied } from "../../invoices/import/copy.ts";
import {
  readPreferences,
  readSubscriptions,
  type IlnPreferences,
  type IlnTable,
} from "../../invoices/import/source.ts";
import { invoiceContract, invoices } from "../../invoices/index.ts";
import { InvoiceFinder } from "../../invoices/indexing/finder.ts";
import { ReminderSender } from "../../invoices/triggers/reminder-sender.ts";
import { systemClock } from "../../platform/clock.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { baseUrl } from "../../platform/config/values.ts";
import { createLog } from "../../platform/log.ts";
import { startLoop } from "../../platform/loop.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { count, figure } from "../../platform/words.ts";

const UNFINISHED = 3;
const BETWEEN_CHECKS = 100;

export async function importIln(
  environment: Environment,
  file: string,
  options: { preferences?: string | false },
): Promise<number> {
  const serviceUrl = serviceUrlOf(options.preferences);
  const settings = readSettings(environment);
  if (settings.NOTIFICATIONS_CONTRACT_ID === undefined) {
    throw new OperatorError(
      "Set NOTIFICATIONS_CONTRACT_ID to the contract that ILN's service follows.",
    );
  }
  const table = await readSubscriptions(file, settings);
  const addresses = new Set(table.subscriptions.map(({ address }) => address));
  const preferences = serviceUrl
    ? await readPreferences(serviceUrl, addresses)
    : new Map<string, IlnPreferences>();

  const storage = await openStorage(settings);
  const log = createLog(settings);
  const upkeep = storage.upkeep.map((job) => startLoop(job, log));
  let engine: Engine | undefined;
  try {
    engine = await createEngine({ settings, clock: systemClock, log }, storage);
    await refuseTakenIds(engine.db, table);
    await catchUp(engine);
    const copied = await copySubscriptions(engine, table, preferences);
    console.log([...whatWasDone(copied), ...whatWasLeft(engine, table, preferences)].join("\n"));
    return table.refused.length > 0 ? UNFINISHED : 0;
  } finally {
    await Promise.all(upkeep.map((loop) => loop.stop()));
    await engine?.close();
    await storage.close();
  }
}

/** It has no default: without the preferences, those who opted out would be mailed. */
function serviceUrlOf(option: string | false | undefined): string | undefined {
  if (option === false) return undefined;
  const { data } = baseUrl.safeParse(option);
  if (data) return data;
  throw new OperatorError(
    "ILN's service keeps preferences and opt-outs only in its memory. Say where it runs, as in " +
      "--preferences http://localhost:4001, or use --no-preferences if it has stopped.",
  );
}

/** The service has announced what the chain holds so far, so that is read before anyone subscribes. */
async function catchUp(engine: Engine): Promise<void> {
  const indexer = await createIndexer(engine, [invoices]);
  console.error("Reading the chain up to now, so that nobody is told old news…");
  const finder = new InvoiceFinder({ ...engine, ...invoiceContract(engine) });
  const loops = [...indexer.jobs, finder].map((job) => startLoop(job, engine.log));
  try {
    while (!(await finder.isDone())) await sleep(BETWEEN_CHECKS);
    const reminders = new ReminderSender(engine);
    while ((await reminders.runOnce()) === 0);
  } finally {
    await Promise.all(loops.map((loop) => loop.stop()));
  }
}

function whatWasDone({ added, earlier, removed, preferences }: Copied): string[] {
  const byChannel = CHANNEL_NAMES.map(
    (name) => `${name} ${figure(added.filter(({ channel }) => channel === name).length)}`,
  );
  const lines = [
    `Imported ${count(added.length, "subscription")} with ILN's ids: ${byChannel.join(", ")}.`,
    `Imported the preferences of ${count(preferences, "address", "addresses")}.`,
  ];
  if (earlier > 0) lines.push(`Imported before, and left as they are now: ${figure(earlier)}.`);
  if (removed.length > 0) lines.push(`Deleted, as ILN no longer has them: ${ids(removed)}.`);
  return lines;
}

function whatWasLeft(
  { email, sms }: Engine,
  { subscriptions, unverified, refused }: IlnTable,
  preferences: Map<string, IlnPreferences>,
): string[] {
  const lines = refused.map(({ id, reason }) => `Left out id ${id}: ${reason}`);
  if (unverified.length > 0) {
    lines.push(`Left out, as ILN never verified them and sends them nothing: ${ids(unverified)}.`);
  }
  for (const [address, { hasBadQuietHours }] of preferences) {
    if (hasBadQuietHours) lines.push(`Left out the quiet hours of ${address}: they are not valid.`);
  }
  for (const [name, channel] of Object.entries({ email, sms })) {
    if (!channel && subscriptions.some((each) => each.channel === name)) {
      lines.push(
        `No provider is set up for ${name}, so those subscribers get nothing until one is.`,
      );
    }
  }
  return [...lines, "Not copied: logs, analytics, pending retries, and what waits for a digest."];
}

function ids(list: number[]): string {
  return `${list.length === 1 ? "id" : "ids"} ${list.join(", ")}`;
}
