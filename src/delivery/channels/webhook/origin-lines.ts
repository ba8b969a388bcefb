/** Enough to keep a receiver that answers at once busy. More sockets only cost both sides time. */
const AT_ONCE = 48;
const PATIENCE_MS = 20;

/** Makes a request, and calls `end` once. */
type Request<Result> = (end: (result: Result) => void) => void;

interface Line {
  origin: string;
  underWay: number;
  waiting: (() => void)[];
  patience: NodeJS.Timeout | undefined;
}

/**
 * Lets a rush of requests to one origin share a few sockets. Each starts in the very call that ends
 * an earlier one, so undici treats it like one from its own queue: the socket is never idle, and gets
 * neither a keep-alive timer nor a last look for answers that nobody asked for.
 *
 * None waits for longer than twice `PATIENCE_MS`: behind slow answers, all start side by side.
 */
export class OriginLines<Result> {
  readonly #lines = new Map<string, Line>();
  readonly #ended: (() => void)[] = [];

  run(origin: string, request: Request<Result>): Promise<Result> {
    const line = this.#lines.get(origin) ?? this.#open(origin);
    return new Promise((resolve) => {
      const start = (): void =>
        request((result) => {
          this.#withTheOthers(() => resolve(result));
          this.#leave(line);
        });
      if (line.underWay < AT_ONCE) {
        line.underWay += 1;
        start();
      } else {
        line.waiting.push(start);
        if (!line.patience) this.#watch(line);
      }
    });
  }

  #open(origin: string): Line {
    const line: Line = { origin, underWay: 0, waiting: [], patience: undefined };
    this.#lines.set(origin, line);
    return line;
  }

  #leave(line: Line): void {
    const next = line.waiting.shift();
    if (next) next();
    else if (--line.underWay === 0) this.#close(line);
  }

  #watch(line: Line): void {
    const last = line.waiting.at(-1);
    line.patience =
      last &&
      setTimeout(() => {
        if (line.waiting.includes(last)) this.#disband(line);
        else this.#watch(line);
      }, PATIENCE_MS);
  }

  /** Later requests form a new line, so those that hang hold nobody back a second time. */
  #disband(line: Line): void {
    this.#close(line);
    for (const start of line.waiting.splice(0)) start();
  }

  #close(line: Line): void {
    clearTimeout(line.patience);
    if (this.#lines.get(line.origin) === line) this.#lines.delete(line.origin);
  }

  /** Callers go on once every socket has been read. The same code for many in a row runs faster. */
  #withTheOthers(resolve: () => void): void {
    if (this.#ended.push(resolve) > 1) return;
    setImmediate(() => this.#ended.splice(0).forEach((each) => each()));
  }
}
