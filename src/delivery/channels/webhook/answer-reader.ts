import { util, type Dispatcher } from "undici";
import type { Answered } from "./post-result.ts";

/** How a request ended. It has both an answer and an error when the body was cut short. */
export type Exchange = { answer: Answered; error?: Error } | { answer?: undefined; error: Error };

/**
 * Reads the status and the first bytes of one response, without the cost of a stream. These are the
 * methods that undici 7 calls itself; its newer ones come through an adapter that parses every header.
 */
export class AnswerReader implements Dispatcher.DispatchHandler {
  readonly #done: (exchange: Exchange) => void;
  readonly #chunks: Buffer[] = [];
  #bytesLeft: number;
  #abort: ((error: Error) => void) | undefined;
  #answer: Answered | undefined;

  constructor(maxBytes: number, done: (exchange: Exchange) => void) {
    this.#bytesLeft = maxBytes;
    this.#done = done;
  }

  onConnect(abort: (error: Error) => void): void {
    this.#abort = abort;
  }

  onHeaders(statusCode: number, rawHeaders: Buffer[]): boolean {
    if (statusCode < 200) return true;
    this.#answer = { kind: "answered", statusCode, body: "" };
    if (statusCode >= 300) {
      const headers = util.parseHeaders(rawHeaders);
      this.#answer.location = [headers.location].flat()[0];
      this.#answer.retryAfter = [headers["retry-after"]].flat()[0];
    }
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#chunks.push(chunk.length > this.#bytesLeft ? chunk.subarray(0, this.#bytesLeft) : chunk);
    this.#bytesLeft -= chunk.length;
    if (this.#bytesLeft < 0) this.#abort?.(new Error("The answer is over the size limit."));
    return true;
  }

  onComplete(): void {
    if (!this.#answer) return;
    this.#answer.body = this.#text();
    this.#done({ answer: this.#answer });
  }

  onError(error: Error): void {
    // The cut may have split a character.
    if (this.#answer) this.#answer.body = this.#text().replace(/\uFFFD$/, "");
    this.#done({ answer: this.#answer, error });
  }

  /** PostgreSQL's text type cannot hold NUL. */
  #text(): string {
    return Buffer.concat(this.#chunks).toString().replaceAll("\0", "");
  }
}
