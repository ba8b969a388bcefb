import type { Settings } from "./settings.ts";

/** For each stream of events: the setting that turns it on, and the one for its first ledger. */
export const contractSettings = {
  tips: { id: "TIP_SPLITTER_CONTRACT_ID", start: "INDEXER_START_LEDGER" },
  invoices: { id: "NOTIFICATIONS_CONTRACT_ID", start: "NOTIFICATIONS_START_LEDGER" },
} as const;

export type StreamName = keyof typeof contractSettings;

export const STREAM_NAMES = Object.keys(contractSettings) as StreamName[];

/** For a message that asks for one. */
export const ANY_CONTRACT = STREAM_NAMES.map((name) => contractSettings[name].id).join(" or ");

export function streamsTurnedOn(settings: Partial<Record<keyof Settings, unknown>>): StreamName[] {
  return STREAM_NAMES.filter((name) => settings[contractSettings[name].id]);
}

/** Whether `serve` starts the sandbox: nothing in the settings says that they are meant for real. */
export function isTrial(settings: Settings): boolean {
  const { DATABASE_URL, NODE_ENV } = settings;
  return streamsTurnedOn(settings).length === 0 && !DATABASE_URL && NODE_ENV !== "production";
}
