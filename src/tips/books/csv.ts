import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { stringify } from "csv-stringify/sync";
import type { Db } from "../../platform/database/database.ts";
import { listTips, type ListedTip } from "./reads.ts";

const COLUMNS = ["id", "txHash", "fromAddress", "amount", "message", "ledgerAt"];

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
export function csvOfTips(db: Db, book: number): Readable {
  return Readable.from(chunks(db, book), { objectMode: false });
}

async function* chunks(db: Db, book: number): AsyncGenerator<string> {
  let before: string | undefined;
  do {
    const tips = await listTips(db, book, { limit: BATCH, before, withPayments: true });
    const isFirst = before === undefined;
    // Some spreadsheets also split at semicolons and tabs, unless the cell is quoted.
    const format = { bom: isFirst, header: isFirst, columns: COLUMNS, quoted_match: /[;\t]/ };
    yield stringify(tips.map(cellsOf), format);
    before = tips[BATCH - 1]?.eventId;
    // The embedded database never yields to the event loop by itself.
    await nextTurn();
  } while (before !== undefined);
}

function cellsOf({ id, txHash, fromAddress, amount, message, ledgerAt }: ListedTip): string[] {
  const text = NOT_READ_AS_TEXT.some((pattern) => pattern.test(message)) ? `'${message}` : message;
  return [id, txHash, fromAddress, String(amount), text, ledgerAt.toISOString()];
}
