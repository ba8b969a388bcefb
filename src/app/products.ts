import { billing, onTipSplitter } from "../billing/index.ts";
import type { Voices } from "../delivery/voice.ts";
import type { Engine } from "../engine/engine.ts";
import type { FollowedContract } from "../engine/followed-contract.ts";
import type { Product } from "../engine/product.ts";
import { invoices } from "../invoices/index.ts";
import type { Settings } from "../platform/config/settings.ts";
import { tipsWith } from "../tips/index.ts";

/** Adding a product touches this list alone. */
export const products: Product[] = [tipsWith(onTipSplitter), billing, invoices];

/** For a message that asks for a product to be turned on. */
export const ANY_PRODUCT = [...new Set(products.flatMap(({ turnedOnBy }) => turnedOnBy))].join(
  " or ",
);

export function productsOn(settings: Settings): Product[] {
  return products.filter(({ turnedOnBy }) => turnedOnBy.some((name) => settings[name]));
}

/** Whether `serve` starts the sandbox: nothing in the settings says that they are meant for real. */
export function isTrial(settings: Settings): boolean {
  const { DATABASE_URL, NODE_ENV } = settings;
  return productsOn(settings).length === 0 && !DATABASE_URL && NODE_ENV !== "production";
}

export function productVoices(settings: Settings): Voices {
  return Object.fromEntries(products.map((product) => [product.name, product.voice(settings)]));
}

export function followedContracts(engine: Engine): FollowedContract[] {
  return productsOn(engine.settings).flatMap(({ contract }) => contract?.followed(engine) ?? []);
}
