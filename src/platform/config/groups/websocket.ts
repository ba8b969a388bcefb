import { text } from "../values.ts";

export const websocket = {
  NOTIFICATIONS_WS_AUTH_TOKEN: text.optional().describe("Lets its holder follow any address."),
};
