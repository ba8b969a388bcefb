import { StringDecoder } from "node:string_decoder";
import type { Dispatcher } from "undici";
import type { Answered } from "./post-result.ts";

type Controller = Dispatcher.DispatchController;
type Headers = Record<string, string | string[] | undefined>;

/** How a request ended. It has both an answer and an error when the body was cut short. */
export type Exchange = { answer: Answered; error?: Error } | { answer?: undefined; error: Error };

/** Reads the status and the first bytes of one response, without the cost of a stream. */
export class AnswerReader implements Dispatcher.DispatchHandler {
  readonly #done: (exchange: Exchange) => void;
  // Holds back a character that is split between chunks, or by the limit.
  readonly #decoder = new StringDecoder();
  #bytesLeft: number;
  #answer: Answered | undefined;

  constructor(maxBytes: number, done: (exchange: Exchange) => void) {
    this.#bytesLeft = maxBytes;
    this.#done = done;
  }

  onRequestStart(): void {
    // undici recognises its current handler interface by this method.
  }

  onResponseStart(_controller: Controller, statusCode: number, headers: Headers): void {
    if (statusCode < 200) return;
    this.#answer = {
      kind: "answered",
      statusCode,
      body: "",
      location: first(headers.location),
      retryAfter: first(headers["retry-after"]),
    };
  }

  onResponseData(controller: Controller, chunk: Buffer): void {
    if (!this.#answer) return;
    const text = this.#decoder.write(chunk.subarray(0, this.#bytesLeft));
    // PostgreSQL's text type cannot hold NUL.
    this.#answer.body += text.replaceAll("\0", "");
    this.#bytesLeft -= chunk.length;
    if (this.#bytesLeft < 0) controller.abort(new Error("The answer is over the size limit."));
  }

  onResponseEnd(): void {
    if (this.#answer) this.#done({ answer: this.#answer });
  }

  onResponseError(_controller: Controller, error: Error): void {
    this.#done({ answer: this.#answer, error });
  }
}

function first(header: Headers[string]): string | undefined {
  return Array.isArray(header) ? header[0] : header;
}
