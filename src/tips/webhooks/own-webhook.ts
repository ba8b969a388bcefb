import { OwnWebhooks } from "../../delivery/endpoints/own-webhook.ts";

export const ownWebhooks = new OwnWebhooks("tips", ({ session }) => session.accountId);
