import { contractId, integer } from "../values.ts";

export const invoices = {
  NOTIFICATIONS_CONTRACT_ID: contractId
    .optional()
    .describe("The invoice contract to follow. Turns invoices on."),
  NOTIFICATIONS_START_LEDGER: integer(0)
    .prefault("0")
    .describe("Where a first run starts; 0 is the oldest ledger that the node has."),
  DUE_WARNING_HOURS: integer(1, 8760)
    .prefault("48")
    .describe("How long before its due date a funded invoice is announced as due soon."),
};
