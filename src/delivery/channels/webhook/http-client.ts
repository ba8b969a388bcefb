import { Resolver } from "node:dns/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Dispatcher } from "undici";
import { Connections } from "./connections.ts";
import { AbandonedError, failureOf, isClosedByPeer, type Failure } from "./failure.ts";
import { createGuardedLookup, resolveByDns, resolveBySystem, type Resolve } from "./resolver.ts";
import { targetOf, type Refused, type Target } from "./target.ts";

export interface WebhookClientOptions {
  /** Also allows `http:`, and resolves names as the operating system does. */
  allowPrivateHosts: boolean;
  /** For the whole of a post, from DNS to the last byte. */
  timeoutMs: number;
  maxResponseBytes: number;
  /** Idle sockets are closed to stay within it. The caller keeps no more posts than this in flight. */
  maxSockets: number;
  proxyUrl?: string;
  resolve?: Resolve;
}

export interface Answered {
  kind: "answered";
  statusCode: number;
  body: string;
  location?: string;
  retryAfter?: string;
}

export type PostResult = Answered | Failure;

export interface WebhookClient {
  /** Never rejects, and follows no redirect. */
  post(url: string, headers: Record<string, string>, body: string): Promise<PostResult>;
  /** Closes every socket. Posts that still await their response end as unreachable. */
  close(): Promise<void>;
}

const MAX_CACHED_URLS = 10_000;

export function createWebhookClient(options: WebhookClientOptions): WebhookClient {
  const { allowPrivateHosts, timeoutMs, maxResponseBytes } = options;
  const dns = new Resolver({ timeout: 2_000, tries: 2 });
  const resolve: Resolve =
    options.resolve ?? (allowPrivateHosts ? resolveBySystem : (name) => resolveByDns(dns, name));
  const lookup = createGuardedLookup(resolve, allowPrivateHosts);
  const connections = new Connections({ ...options, lookup });
  const targets = new LRUCache<string, Target | Refused>({
    max: MAX_CACHED_URLS,
    memoMethod: (url) => targetOf(url, allowPrivateHosts),
  });
  let shutdown: Error | undefined;

  function send(request: Dispatcher.DispatchOptions, done: (result: PostResult) => void): void {
    const chunks: Buffer[] = [];
    let size = 0;
    let response: Answered | undefined;
    let mayRetry = true;
    let controller: Dispatcher.DispatchController | undefined;
    let timeout: Error | undefined;

    /** Once the status has come, it counts, whatever becomes of the body. */
    function end(error?: Error): void {
      clearTimeout(deadline);
      if (response) {
        response.body = textOf(Buffer.concat(chunks, Math.min(size, maxResponseBytes)), !!error);
        done(response);
      } else if (error) done(failureOf(shutdown ?? error));
    }
    function expire(): void {
      timeout = new AbandonedError(`No answer within ${timeoutMs} ms.`);
      end(timeout);
      controller?.abort(timeout);
    }
    // Timers run before sockets are read, so after a stall the response may be waiting unread.
    const deadline = setTimeout(setImmediate, timeoutMs, expire);

    const handler: Dispatcher.DispatchHandler = {
      onRequestStart(started) {
        controller = started;
        if (timeout) controller.abort(timeout);
      },
      onResponseStart(_controller, statusCode, headers) {
        mayRetry = false;
        if (statusCode < 200) return;
        response = { kind: "answered", statusCode, body: "" };
        if (statusCode < 300) return;
        response.location = [headers.location].flat()[0];
        response.retryAfter = [headers["retry-after"]].flat()[0];
      },
      onResponseData(reading, chunk) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxResponseBytes) reading.abort(new Error("The response is too long."));
      },
      onResponseEnd: () => end(),
      onResponseError(_controller, error) {
        if (mayRetry && isClosedByPeer(error) && connections.wasReused(error)) {
          // The server may have closed the idle socket just as we wrote to it.
          mayRetry = false;
          connections.fresh.dispatch(request, handler);
        } else end(error);
      },
    };
    connections.pooled.dispatch(request, handler);
  }

  return {
    async post(url, headers, body) {
      const target = targets.memo(url);
      if (target.kind === "refused") return target;
      const { origin, path, authorization } = target;
      if (authorization) headers = { authorization, ...headers };
      const request = { method: "POST", origin, path, headers, body };
      const result = await new Promise<PostResult>((done) => send(request, done));
      // undici frees the socket in the next turn. A post made before then would open another.
      return nextTurn(result);
    },

    async close() {
      shutdown = new AbandonedError("The sender was shutting down.");
      dns.cancel();
      await connections.destroy();
    },
  };
}

/** PostgreSQL's text type cannot hold NUL, and a cut may have split a character. */
function textOf(body: Buffer, isCut: boolean): string {
  const text = body.toString().replaceAll("\0", "");
  return isCut ? text.replace(/\uFFFD$/, "") : text;
}
