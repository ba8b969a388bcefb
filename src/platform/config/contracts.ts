import type { Settings } from "./settings.ts";

/** Such an installation stands in for ILN's service, at its ports and paths. */
export function isInvoicesAlone(contracts: Partial<Record<keyof Settings, unknown>>): boolean {
  return Boolean(contracts.NOTIFICATIONS_CONTRACT_ID) && !contracts.TIP_SPLITTER_CONTRACT_ID;
}

/** Only for a product that the contract turns on. */
export function tipSplitterIn(settings: Settings): { contractId: string; token: string } {
  const { TIP_SPLITTER_CONTRACT_ID: contractId, USDC_CONTRACT_ID: token } = settings;
  if (contractId === undefined || token === undefined) throw new Error("No tip-splitter is set.");
  return { contractId, token };
}
