// What ILN's service has: subscriptions in its SQLite file, and preferences only in its memory.
// No error here quotes a row, which holds a secret or a contact.
import { execFile } from "node:child_process";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { z } from "zod";
import { quietHoursField } from "../../delivery/preferences/fields.ts";
import type { StoredPreferences } from "../../delivery/preferences/preferences.ts";
import { CHANNEL_NAMES, type ChannelName } from "../../delivery/schema.ts";
import { SECOND } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { choiceField, storableText, timestamp } from "../../platform/http/fields.ts";
import { messageOf, OperatorError } from "../../platform/operator-error.ts";
import { partyAddress } from "../../platform/stellar-address.ts";
import { preferenceFields } from "../subscriptions/preferences.ts";
import { parseDestination } from "../subscriptions/subscriptions.ts";
import { TRIGGERS, type Trigger } from "../triggers/payload.ts";

export interface IlnSubscription {
  id: number;
  address: string;
  channel: ChannelName;
  destination: string;
  triggers: Trigger[];
  secret: string | undefined;
  createdAt: Date;
}

export interface IlnTable {
  subscriptions: IlnSubscription[];
  /** Rows that the service delivers nothing to, as nobody proved to own their address. */
  unverified: number[];
  refused: { id: number; reason: string }[];
  /** Every row's `created_at`, by id. SQLite gives the id of a deleted last row to the next one. */
  createdAt: Map<number, number>;
  /** True of the database itself. JSON may be a selection, so a row's absence there says nothing. */
  isWhole: boolean;
}

const SQLITE_HEADER = "SQLite format 3\0";
const QUERY = "select * from subscriptions";
const EXPORT = `sqlite3 -readonly -json notifications.sqlite "${QUERY}" > subscriptions.json`;
/** New ids follow the highest that is imported, and need room in 32 bits. */
const HIGHEST_ID = 1_000_000_000;

const rowsShape = z.array(
  z.looseObject({
    id: z.int().min(1).max(HIGHEST_ID),
    stellar_address: z.string(),
    created_at: z.int().min(0).max(8.64e15),
  }),
);

const rowShape = z.object({
  stellar_address: partyAddress,
  channel: choiceField(CHANNEL_NAMES),
  destination: storableText,
  triggers: z.preprocess(
    (stored) => (typeof stored === "string" ? parseJson(stored) : stored),
    z.array(choiceField(TRIGGERS)).min(1),
  ),
  webhook_secret: storableText.nullish(),
});

/** `file` is the service's database, or its table of subscriptions as JSON. */
export async function readSubscriptions(file: string, settings: Settings): Promise<IlnTable> {
  const { json, isWhole } = await readTable(resolve(file));
  const parsed = parseJson(json);
  const { data: rows, error } = rowsShape.safeParse(parsed);
  if (error) {
    const [index, column] = error.issues[0]?.path ?? [];
    const flaw =
      typeof index === "number"
        ? `has no usable ${String(column ?? "id")} in row ${index + 1}`
        : "is neither a SQLite database nor a JSON array in UTF-8";
    throw new OperatorError(`${file} ${flaw}. Give ILN's database, or the output of: ${EXPORT}`);
  }

  const table: IlnTable = {
    subscriptions: [],
    unverified: [],
    refused: [],
    createdAt: new Map(),
    isWhole,
  };
  for (const row of rows.toSorted((a, b) => a.id - b.id)) {
    const { id } = row;
    if (table.createdAt.has(id)) throw new OperatorError(`${file} has two rows with the id ${id}.`);
    table.createdAt.set(id, row.created_at);
    // Older versions lack the column, and deliver to every row.
    if (row.ownership_verified_at === null) {
      table.unverified.push(id);
      continue;
    }
    const read = readRow(row, settings);
    if (typeof read === "string") table.refused.push({ id, reason: read });
    else table.subscriptions.push({ ...read, id, createdAt: new Date(row.created_at) });
  }
  return table;
}

/** Returns the reason, if the row cannot be taken. */
function readRow(
  row: unknown,
  settings: Settings,
): Omit<IlnSubscription, "id" | "createdAt"> | string {
  const { data, error } = rowShape.safeParse(row);
  if (error) return `${String(error.issues[0]?.path[0])} is not valid.`;
  const { stellar_address: address, channel, triggers } = data;
  try {
    const destination = parseDestination(channel, data.destination, settings);
    return { address, channel, destination, triggers, secret: data.webhook_secret || undefined };
  } catch (refusal) {
    if (refusal instanceof ApiError) return refusal.message;
    throw refusal;
  }
}

async function readTable(path: string): Promise<{ json: string; isWhole: boolean }> {
  const header = await text(createReadStream(path, { end: SQLITE_HEADER.length - 1 })).catch(
    (error: unknown) => {
      throw new OperatorError(`Cannot read ${path}: ${messageOf(error)}`);
    },
  );
  if (header !== SQLITE_HEADER) {
    return { json: new TextDecoder().decode(await readFile(path)), isWhole: false };
  }
  // The service's newest rows are in the write-ahead log beside the file, which only SQLite reads.
  try {
    const options = { maxBuffer: Infinity };
    const { stdout } = await promisify(execFile)(
      "sqlite3",
      ["-readonly", "-json", path, QUERY],
      options,
    );
    return { json: stdout || "[]", isWhole: true };
  } catch (error) {
    const { code, stderr } = error as { code: unknown; stderr: string };
    throw new OperatorError(
      code === "ENOENT"
        ? `Reading ${path} takes the program sqlite3. Install it, or import the output of: ${EXPORT}`
        : `Cannot read the subscriptions in ${path}: ${stderr.trim()}`,
    );
  }
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export interface IlnPreferences extends StoredPreferences {
  /** The service takes any text for a time zone. */
  hasBadQuietHours: boolean;
}

const preferencesAnswer = z.object({
  preferences: preferenceFields.extend({ quietHours: z.unknown(), updatedAt: timestamp }),
});

const REQUESTS_AT_ONCE = 8;
const TIMEOUT = 10 * SECOND;

/** Asks the running service at `baseUrl`, once for each address. */
export async function readPreferences(
  baseUrl: string,
  addresses: Iterable<string>,
): Promise<Map<string, IlnPreferences>> {
  const limit = pLimit(REQUESTS_AT_ONCE);
  try {
    const read = async (address: string) =>
      [address, await fetchPreferences(baseUrl, address)] as const;
    return new Map(await limit.map(addresses, read));
  } catch (error) {
    limit.clearQueue();
    const cause = messageOf((error as Error).cause ?? error);
    throw new OperatorError(
      `Cannot read the preferences from ILN's service: ${cause}. Check --preferences. If the ` +
        "service has stopped, it has lost them: use --no-preferences. Nothing was changed.",
    );
  }
}

async function fetchPreferences(baseUrl: string, address: string): Promise<IlnPreferences> {
  const url = `${baseUrl}/preferences/${address}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT) });
  const { data } = preferencesAnswer.safeParse(parseJson(await response.text()));
  if (!data) throw new Error(`it answered ${response.status}, with no preferences for ${address}`);
  const { enabledChannels, triggerPreferences, frequency, updatedAt } = data.preferences;
  const quietHours = quietHoursField.nullable().safeParse(data.preferences.quietHours);
  return {
    channels: enabledChannels,
    overrides: triggerPreferences,
    frequency,
    quietHours: quietHours.data ?? null,
    updatedAt,
    hasBadQuietHours: !quietHours.success,
  };
}
