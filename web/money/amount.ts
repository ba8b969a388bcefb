import { ASSET_DECIMALS } from "../../src/platform/amount.ts";

/** A trustline holds an int64. */
const LARGEST = 2n ** 63n - 1n;

export type ParsedAmount =
  | { kind: "empty" }
  | { kind: "amount"; raw: bigint }
  /** Each reading is a text that parses to one amount. */
  | { kind: "ambiguous"; readings: [thousands: string, decimal: string] }
  | { kind: "invalid"; reason: string };

const PLAIN = /^(?<whole>\d*)(?:[.,](?<fraction>\d*))?$/;
const GROUPED =
  /^(?<whole>[1-9]\d{0,2}(?<mark>[.,' ])\d{3}(?:\k<mark>\d{3})*)(?:(?!\k<mark>)[.,](?<fraction>\d*))?$/;
/** A thousand in one country, and one in the next. */
const AMBIGUOUS = /^[1-9]\d{0,2}[.,]\d{3}$/;

/** Reads an amount as people type it, into base units. */
export function parseAmount(typed: string): ParsedAmount {
  const text = typed
    .normalize("NFKC")
    .trim()
    .replace(/^(?:\$|usdc?)\s*|\s*(?:\$|usdc?)$/gi, "");
  if (text === "") return { kind: "empty" };
  if (AMBIGUOUS.test(text)) {
    const decimal = text.replace(",", ".");
    const unmistakable = decimal.endsWith("0") ? decimal.slice(0, -1) : `${decimal}0`;
    return { kind: "ambiguous", readings: [text.replace(/\D/, ""), unmistakable] };
  }

  const { whole = "", fraction = "" } = (PLAIN.exec(text) ?? GROUPED.exec(text))?.groups ?? {};
  if (whole + fraction === "") return invalid("Enter an amount in dollars, such as 5 or 2.50.");
  if (fraction.length > ASSET_DECIMALS) return invalid(`Use at most ${ASSET_DECIMALS} decimals.`);
  const raw = BigInt(whole.replace(/\D/g, "") + fraction.padEnd(ASSET_DECIMALS, "0"));
  if (raw === 0n) return invalid("Enter more than zero.");
  return raw > LARGEST ? invalid("That is more than a wallet can hold.") : { kind: "amount", raw };
}

function invalid(reason: string): ParsedAmount {
  return { kind: "invalid", reason };
}

/** The base units of a text that is one clear amount. */
export function amountIn(typed: string): bigint | undefined {
  const parsed = parseAmount(typed);
  return parsed.kind === "amount" ? parsed.raw : undefined;
}

export function isBlankOrZero(typed: string): boolean {
  return /^[\s$0.,]*$/.test(typed);
}
