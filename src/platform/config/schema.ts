import { z } from "zod";
import { access } from "./groups/access.ts";
import { billing } from "./groups/billing.ts";
import { chain } from "./groups/chain.ts";
import { creators } from "./groups/creators.ts";
import { delivery } from "./groups/delivery.ts";
import { invoices } from "./groups/invoices.ts";
import { limits } from "./groups/limits.ts";
import { messages } from "./groups/messages.ts";
import { providers } from "./groups/providers.ts";
import { retention } from "./groups/retention.ts";
import { server } from "./groups/server.ts";
import { storage } from "./groups/storage.ts";
import { websocket } from "./groups/websocket.ts";

/** Every setting, under the heading that it has in docs/settings.md. */
export const settingGroups = {
  Server: server,
  Storage: storage,
  Access: access,
  "Rate limits": limits,
  Chain: chain,
  Creators: creators,
  Billing: billing,
  Invoices: invoices,
  Delivery: delivery,
  "Email and SMS providers": providers,
  "Email and SMS limits": messages,
  WebSocket: websocket,
  Retention: retention,
};

type Group = (typeof settingGroups)[keyof typeof settingGroups];
type Merged<Each> = (Each extends object ? (each: Each) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

export const settingsSchema = z.object(
  Object.assign({}, ...Object.values(settingGroups)) as Merged<Group>,
);

export type SettingName = keyof typeof settingsSchema.shape;

/** The names that the services we replace gave to the same settings. */
export const aliases: Partial<Record<SettingName, string[]>> = {
  BUILD_COMMIT: ["GIT_COMMIT"],
  EMAIL_FROM: ["RESEND_FROM_EMAIL"],
  ENCRYPTION_KEY: ["WEBHOOK_ENCRYPTION_KEY", "NOTIFICATIONS_RECIPIENT_KEY"],
  ENCRYPTION_KEY_PREVIOUS: ["NOTIFICATIONS_RECIPIENT_KEY_PREVIOUS"],
  INDEXER_POLL_INTERVAL_MS: ["NOTIFICATIONS_POLL_INTERVAL_MS"],
  NETWORK_PASSPHRASE: ["NOTIFICATIONS_NETWORK_PASSPHRASE"],
  SOROBAN_RPC_URL: ["NOTIFICATIONS_RPC_URL"],
};
