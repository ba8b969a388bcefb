import { OwnWebhooks } from "../../delivery/endpoints/own-webhook.ts";

export const ownEndpoints = new OwnWebhooks("billing", ({ merchant }) => merchant.accountId);
