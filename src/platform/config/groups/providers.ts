import { text } from "../values.ts";

export const providers = {
  APP_NAME: text.prefault("Ledgerbell").describe("The name in pages and messages."),
};
