// How amounts, counts and times read to a person, in mail, texts, errors and screens alike.
// The web app imports this, so it uses nothing of Node.
import { ASSET_DECIMALS, formatAmount } from "./amount.ts";
import { DAY, HOUR, MINUTE, SECOND } from "./clock.ts";

const CENT = 10n ** BigInt(ASSET_DECIMALS - 2);

export function figure(number: number): string {
  return number.toLocaleString("en");
}

/** As in `1 tip` and `1,204 tips`. */
export function count(number: number, one: string, many = `${one}s`): string {
  return `${figure(number)} ${number === 1 ? one : many}`;
}

/** Basis points, as `12.5%`. */
export function percent(bps: number): string {
  return `${bps / 100}%`;
}

function grouped(raw: bigint | string, decimals: number): string {
  return formatAmount(BigInt(raw), decimals).replace(/\B(?=(\d{3})+\.)/g, ",");
}

/** Base units of USDC as `$1,234.50`, with every digit that is not zero. */
export function money(raw: bigint | string): string {
  return `$${grouped(raw, ASSET_DECIMALS)}`;
}

/** To the nearest cent. For estimates and averages, whose last digits mean nothing. */
export function roundedMoney(raw: bigint | string): string {
  const cents = (BigInt(raw) + CENT / 2n) / CENT;
  return money(cents === 0n ? raw : cents * CENT);
}

/** Base units of any token, as `1,234.50 XLM`. */
export function tokenAmount(
  raw: bigint | string,
  symbol: string,
  decimals = ASSET_DECIMALS,
): string {
  return `${grouped(raw, decimals)} ${symbol}`;
}

/** As wallets show it. */
export function shortAddress(address: string): string {
  return `${address.slice(0, 4)}…${address.slice(-4)}`;
}

const utcTime = new Intl.DateTimeFormat("en-GB", {
  dateStyle: "medium",
  timeStyle: "short",
  timeZone: "UTC",
});

/** For a reader whose time zone is unknown: `3 Jan 2027, 14:05 UTC`. */
export function readableTime(time: Date): string {
  return `${utcTime.format(time)} UTC`;
}

/** Each unit's name and length, and the shortest time that is told in it. */
const UNITS = [
  ["day", DAY, 3 * DAY],
  ["hour", HOUR, 2 * HOUR],
  ["minute", MINUTE, 2 * MINUTE],
] as const;

/** Milliseconds, roughly: `45 seconds`, `90 minutes`, `48 hours`, `5 days`. */
export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, size, from]) => ms >= from || ms === size) ?? [
    "second",
    SECOND,
  ];
  return count(Math.round(ms / size), unit);
}
