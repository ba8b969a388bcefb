import { ANY_PRODUCT, isTrial, productsOn } from "../../../app/products.ts";
import { aliases, settingsSchema } from "../../../app/settings.ts";
import type { Environment, Settings } from "../../../platform/config/settings.ts";
import { fault, ok, warning, type Finding } from "../../../platform/health/check.ts";

const KNOWN = new Set([...Object.keys(settingsSchema.shape), ...Object.values(aliases).flat()]);

export function checkSettings(settings: Settings, envFile: Environment): Finding[] {
  return [checkProducts(settings), ...checkNames(envFile), ...checkExposure(settings)];
}

function checkProducts(settings: Settings): Finding {
  const products = productsOn(settings).map(({ name }) => name);
  if (products.length > 0) return ok(`They are valid, and turn on: ${products.join(", ")}.`);
  const fix = `Set ${ANY_PRODUCT}.`;
  return isTrial(settings)
    ? warning("No contract is set, so `serve` starts the sandbox.", fix)
    : fault("No contract is set, so a server does not start.", fix);
}

function checkNames(envFile: Environment): Finding[] {
  // A base64 key on a line of its own reads as a name with no value.
  const unknown = Object.entries(envFile)
    .filter(([name, value = ""]) => !KNOWN.has(name) && /[^=]/.test(value))
    .map(([name]) => name);
  if (unknown.length === 0) return [];
  return [
    warning(
      `These names in .env are not settings, and have no effect: ${unknown.join(", ")}.`,
      "Check their spelling in docs/settings.md, or remove them.",
    ),
  ];
}

function checkExposure(settings: Settings): Finding[] {
  const isProduction = settings.NODE_ENV === "production";
  const isHttps = settings.API_BASE_URL.startsWith("https:");
  const doubts: [applies: boolean, text: string, fix: string][] = [
    [
      settings.STELLAR_NETWORK === "mainnet" && !isProduction,
      "This is Mainnet outside production, so any website may call the API from a browser.",
      "Set NODE_ENV=production.",
    ],
    [
      isProduction && !isHttps,
      "API_BASE_URL is not https, and links in mail are made from it.",
      "Set API_BASE_URL to the https address at which people reach this server.",
    ],
    [
      isHttps && settings.TRUST_PROXY === 0,
      "An https address means a proxy in front, whose callers now share one rate limit.",
      "Set TRUST_PROXY to the number of proxies.",
    ],
    [
      settings.WEBHOOK_ALLOW_PRIVATE_HOSTS,
      "Any user can point a webhook at your private network.",
      "Remove WEBHOOK_ALLOW_PRIVATE_HOSTS, unless you trust everyone who can reach this server.",
    ],
    [
      settings.INVOICES_OPEN_API,
      "Anyone can read and change any address's invoice subscriptions.",
      "Remove INVOICES_OPEN_API, unless this server is on a private network.",
    ],
  ];
  return doubts.filter(([applies]) => applies).map(([, text, fix]) => warning(text, fix));
}
