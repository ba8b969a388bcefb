import { billingVoice } from "../../billing/voice.ts";
import type { Voices } from "../../delivery/voice.ts";
import { invoicesVoice } from "../../invoices/messages/voice.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { tipsVoice } from "../../tips/alerts/voice.ts";
import type { Engine } from "../app/engine.ts";
import type { FollowedContract } from "./followed-contract.ts";
import { invoicesContract, invoicesProduct } from "./invoices.ts";
import type { Product } from "./product.ts";
import { tipsContract, tipsProduct } from "./tips.ts";

/** Of every product, on or off: what one has queued is still sent after it is turned off. */
export function productVoices(settings: Settings): Voices {
  return { tips: tipsVoice(settings), billing: billingVoice, invoices: invoicesVoice(settings) };
}

/** Those that are turned on. */
export async function createProducts(engine: Engine): Promise<Product[]> {
  const products = [await tipsProduct(engine), await invoicesProduct(engine)];
  return products.filter((product) => product !== undefined);
}

export function followedContracts(engine: Engine): FollowedContract[] {
  return [tipsContract(engine), invoicesContract(engine)].filter((each) => each !== undefined);
}
