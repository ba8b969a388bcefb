import { unescape } from "node:querystring";
import pg from "pg";
import { SECOND } from "../../platform/clock.ts";
import { inDriversTerms, schemaIn } from "../../platform/database/address.ts";
import { messageOf, OperatorError } from "../../platform/operator-error.ts";

const TABLES = ["Creator", "Tip", "Webhook", "Notification", "IndexerCursor"];
const ROWS_A_BATCH = 5000;

const types = new pg.TypeOverrides();
// Novatip's times have no zone and hold UTC, which the driver would read as local time.
types.setTypeParser(pg.types.builtins.TIMESTAMP, (text) => `${text.replace(" ", "T")}Z`);

/** Novatip's database as it is at one moment, in a transaction that cannot write. */
export class Source {
  readonly #client: pg.Client;
  readonly #url: URL;
  #columns = new Set<string>();

  private constructor(url: URL) {
    this.#url = url;
    this.#client = new pg.Client({
      connectionString: inDriversTerms(url),
      fallback_application_name: "ledgerbell import",
      connectionTimeoutMillis: 10 * SECOND,
      keepAlive: true,
      types,
    });
    // A lost connection also fails the next query, which is where it is reported.
    this.#client.on("error", () => undefined);
  }

  static async open(text: string): Promise<Source> {
    const source = new Source(parseUrl(text));
    try {
      await source.#begin();
      return source;
    } catch (error) {
      await source.close();
      throw error;
    }
  }

  /** Whether this `Table` or `Table.column` exists. Later versions of Novatip added some. */
  has(name: string): boolean {
    return this.#columns.has(name);
  }

  /** For a select list: the column, or `fallback` under its name if this Novatip predates it. */
  optional(table: string, column: string, fallback = "null"): string {
    return `${this.has(`${table}.${column}`) ? `"${table}"."${column}"` : fallback} as "${column}"`;
  }

  async query<Row extends object>(text: string, values?: unknown[]): Promise<Row[]> {
    return (await this.#client.query<Row>(text, values).catch(this.#fail)).rows;
  }

  /** The source reads each batch while the caller stores the one before it. */
  async *batches<Row extends object>(select: string): AsyncGenerator<Row[]> {
    await this.query(`declare batches no scroll cursor for ${select}`);
    const fetch = (): Promise<Row[]> => this.query(`fetch ${ROWS_A_BATCH} from batches`);
    for (let rows = await fetch(); rows.length > 0;) {
      const next = fetch();
      // Its failure surfaces below, unless the caller fails first.
      next.catch(() => undefined);
      yield rows;
      rows = await next;
    }
    await this.query("close batches");
  }

  close(): Promise<void> {
    return this.#client.end();
  }

  async #begin(): Promise<void> {
    await this.#client.connect().catch(this.#fail);
    await this.query(`
      begin isolation level repeatable read read only;
      set local datestyle = 'ISO'; set local cursor_tuple_fraction = 1;
      set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0`);
    const schema = schemaIn(this.#url.href) ?? "public";
    await this.query("select set_config('search_path', quote_ident($1), true)", [schema]);
    const columns = await this.query<{ owner: string; name: string }>(
      `select table_name as owner, column_name as name from information_schema.columns
       where table_schema = $1`,
      [schema],
    );
    this.#columns = new Set(columns.flatMap(({ owner, name }) => [owner, `${owner}.${name}`]));
    const missing = TABLES.filter((table) => !this.has(table));
    if (missing.length > 0) {
      throw new OperatorError(
        `The source is not a Novatip database, or this user may not read it: the schema "${schema}" ` +
          `shows no table ${missing.join(", ")}.`,
      );
    }
  }

  readonly #fail = (error: unknown): never => {
    const password = this.#url.searchParams.get("password") ?? unescape(this.#url.password);
    const cause = password ? messageOf(error).replaceAll(password, "***") : messageOf(error);
    throw new OperatorError(`Cannot read Novatip's database: ${cause}`);
  };
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // After a bare / ? or # in a password, its parts pass for a host and a path, which errors quote.
  const isSplit = url && (url.pathname + url.hash || url.search).includes("@");
  if (url && /^postgres(ql)?:$/.test(url.protocol) && !isSplit) return url;
  throw new OperatorError(
    "Give Novatip's database as postgres://user:password@host:5432/name, with any / ? or # in the " +
      "password percent-encoded.",
  );
}
