import { billing } from "../billing/index.ts";
import { merchantData } from "../billing/mandates/endings.ts";
import type { DeliveryPolicies } from "../delivery/policy.ts";
import type { Product } from "../engine/product.ts";
import { invoices } from "../invoices/index.ts";
import { payments } from "../payments/index.ts";
import type { Settings } from "../platform/config/settings.ts";
import { newestTransaction } from "../tips/books/past.ts";
import { creatorProfiles } from "../tips/creators/profiles.ts";
import { tips } from "../tips/index.ts";

/** Adding a product touches this list alone. None imports another: each is handed what it needs. */
export const products: Product[] = [
  payments(newestTransaction),
  tips([merchantData]),
  billing(creatorProfiles),
  invoices,
];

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

export function deliveryPolicies(settings: Settings): DeliveryPolicies {
  return Object.fromEntries(
    products.flatMap((product) =>
      product.deliveryPolicy ? [[product.name, product.deliveryPolicy(settings)]] : [],
    ),
  );
}
