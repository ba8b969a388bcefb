import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { stringify } from "csv-stringify/sync";
import { ASSET_DECIMALS, formatAmount } from "../../platform/amount.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Creator } from "../creators/profiles.ts";
import { listTips, type ListedTip } from "./reads.ts";

const COLUMNS = [
  // Novatip's, in its order. `amount` is in base units.
  ...["id", "txHash", "fromAddress", "amount", "message", "ledgerAt"],
  // What a spreadsheet can sum, and read as a date.
  ...["amountUsdc", "feeUsdc", "yourShareUsdc", "timeUtc"],
];

/** Small enough that a batch is garbage before the collector would promote it. */
const BATCH = 500;

/** Wider than csv-stringify's `escape_formulas`, which looks only at the very first character. */
const NOT_READ_AS_TEXT = [
  /^\s*[=+\-@＝＋－＠]/,
  // The apostrophe marks text, so one that the supporter typed needs a mark of its own.
  /^[\t\r\n']/,
  // Numbers, money, dates and times: the spreadsheet would show 007 as 7, and 1/2 as a day.
  /^[\s\p{Sc}(.,]*\d[\d\s\p{Sc}().,:/%+\-e]*(?:[ap]m\s*)?$/iu,
  /^\s*(?:true|false|#n\/a|#[a-z/0]+[!?])\s*$/i,
];

/**
 * A book's whole history, newest first. Each batch is a query of its own, made when the reader
 * wants more, so a slow reader holds no connection.
 */
export function csvOfTips(db: Db, creator: Creator): Readable {
  return Readable.from(chunks(db, creator), { objectMode: false });
}

async function* chunks(db: Db, { book, wallet }: Creator): AsyncGenerator<string> {
  let before: string | undefined;
  do {
    const stretch = { limit: BATCH, before, withPayments: true, shareOf: wallet };
    const tips = await listTips(db, book, stretch);
    const isFirst = before === undefined;
    // Some spreadsheets also split at semicolons and tabs, unless the cell is quoted.
    const format = { bom: isFirst, header: isFirst, columns: COLUMNS, quoted_match: /[;\t]/ };
    yield stringify(tips.map(cellsOf), format);
    before = tips[BATCH - 1]?.eventId;
    // The embedded database never yields to the event loop by itself.
    await nextTurn();
  } while (before !== undefined);
}

function cellsOf(tip: ListedTip): string[] {
  const { id, txHash, fromAddress, amount, message, fee, share } = tip;
  const text = NOT_READ_AS_TEXT.some((pattern) => pattern.test(message)) ? `'${message}` : message;
  const time = tip.ledgerAt.toISOString();
  return [
    ...[id, txHash, fromAddress, String(amount), text, time],
    ...[inUsdc(amount), inUsdc(fee), inUsdc(share), time.slice(0, 19).replace("T", " ")],
  ];
}

function inUsdc(raw: bigint | null | undefined): string {
  return typeof raw === "bigint" ? formatAmount(raw, ASSET_DECIMALS) : "";
}
