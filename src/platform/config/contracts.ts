import type { Settings } from "./settings.ts";

/** For each stream of events: the setting that turns it on, and the one for its first ledger. */
export const contractSettings = {
  tips: { id: "TIP_SPLITTER_CONTRACT_ID", start: "INDEXER_START_LEDGER" },
  invoices: { id: "NOTIFICATIONS_CONTRACT_ID", start: "NOTIFICATIONS_START_LEDGER" },
} as const;

export type StreamName = keyof typeof contractSettings;

export const STREAM_NAMES = Object.keys(contractSettings) as StreamName[];

export function streamsTurnedOn(settings: Partial<Record<keyof Settings, unknown>>): StreamName[] {
  return STREAM_NAMES.filter((name) => settings[contractSettings[name].id]);
}

/** Such an installation stands in for ILN's service, at its ports and paths. */
export function isInvoicesAlone(contracts: Partial<Record<keyof Settings, unknown>>): boolean {
  return streamsTurnedOn(contracts).join() === "invoices";
}

/** Only for a product that the contract turns on. */
export function tipSplitterIn(settings: Settings): { contractId: string; token: string } {
  const { TIP_SPLITTER_CONTRACT_ID: contractId, USDC_CONTRACT_ID: token } = settings;
  if (contractId === undefined || token === undefined) throw new Error("No tip-splitter is set.");
  return { contractId, token };
}
