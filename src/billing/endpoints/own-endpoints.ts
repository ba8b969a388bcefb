import { OwnWebhooks } from "../../delivery/endpoints/own-webhook.ts";
import { PRODUCT } from "../product.ts";

export const ownEndpoints = new OwnWebhooks(PRODUCT, ({ merchant }) => merchant.accountId);
