import { contractId, flag, integer, text } from "../platform/config/values.ts";

const hours = text
  .transform(Number)
  .refine(
    (value) => value > 0 && value <= 8760,
    "must be a number of hours up to 8760, such as 48 or 0.5",
  );

export const invoicesSettings = {
  NOTIFICATIONS_CONTRACT_ID: contractId
    .optional()
    .describe("The invoice contract to follow. Turns invoices on."),
  NOTIFICATIONS_START_LEDGER: integer(0)
    .prefault("0")
    .describe("Where a first run starts; 0 is the oldest ledger that the node has."),
  DUE_WARNING_HOURS: hours
    .prefault("48")
    .describe("How long before its due date a funded invoice is due soon, such as 48 or 0.5."),
  INVOICES_OPEN_API: flag
    .prefault("false")
    .describe("Lets anyone act for any address with no token, as ILN does. For a private network."),
  INVOICES_MAX_SUBSCRIPTIONS: integer(1, 1000)
    .prefault("20")
    .describe("Subscriptions per address, over all channels."),
  NOTIFICATIONS_MAX_DISPATCH_ATTEMPTS: integer(1)
    .prefault("8")
    .describe("Cuts `DELIVERY_RETRY_SCHEDULE` short for invoices, at this many attempts."),
  INVOICES_RATE_LIMIT: integer(1)
    .prefault("600")
    .describe("Requests to the invoice routes per IP address and window, but for the operator's."),
  RATE_LIMIT_PER_USER: integer(1)
    .prefault("60")
    .describe("Calls that subscribe, test or resend, per Stellar address and window."),
  RATE_LIMIT_PER_CHANNEL: integer(1).prefault("200").describe("The same, per channel."),
  RATE_LIMIT_WINDOW_MS: integer(1).prefault("60000").describe("The window of these three limits."),
  NOTIFICATIONS_DB_PATH: text
    .optional()
    .describe("ILN's database file. Its folder is the default `DATA_DIR`."),
};

declare module "../platform/config/settings.ts" {
  interface Settings extends ValuesOf<typeof invoicesSettings> {}
}
