import { Resolver } from "node:dns/promises";
import { LRUCache } from "lru-cache";
import type { Exchange } from "./answer-reader.ts";
import { ConnectionPool } from "./connection-pool.ts";
import type { Request } from "./connection.ts";
import { OriginLines } from "./origin-lines.ts";
import {
  AbandonedError,
  failureOf,
  isClosedByPeer,
  type PostResult,
  type Refused,
} from "./post-result.ts";
import { createGuardedLookup, resolveByDns, resolveBySystem, type Resolve } from "./resolver.ts";
import { targetOf, type Target } from "./target.ts";

export type { PostResult };

export interface WebhookClientOptions {
  /** Also allows `http:`, and resolves names as the operating system does. */
  allowPrivateHosts: boolean;
  /** For the whole of a post, from DNS to the last byte. */
  timeoutMs: number;
  maxResponseBytes: number;
  resolve?: Resolve;
}

export interface WebhookClient {
  /** Never rejects, and follows no redirect. */
  post(url: string, headers: Record<string, string>, body: string): Promise<PostResult>;
  /** Closes every socket. Posts that still await their answer end as unreachable. */
  close(): Promise<void>;
}

const MAX_CACHED_URLS = 10_000;

export function createWebhookClient(options: WebhookClientOptions): WebhookClient {
  const { allowPrivateHosts, timeoutMs, maxResponseBytes } = options;
  const dns = new Resolver({ timeout: 2_000, tries: 2 });
  const resolve: Resolve =
    options.resolve ?? (allowPrivateHosts ? resolveBySystem : (name) => resolveByDns(dns, name));
  const pool = new ConnectionPool(createGuardedLookup(resolve, allowPrivateHosts));
  const targets = new LRUCache<string, Target | Refused>({
    max: MAX_CACHED_URLS,
    memoMethod: (url) => targetOf(url, allowPrivateHosts),
  });
  const lines = new OriginLines<PostResult>();
  let shutdown: Error | undefined;

  function send(origin: string, request: Request, done: (result: PostResult) => void): void {
    if (shutdown) {
      done(failureOf(shutdown));
      return;
    }
    let connection = pool.take(origin);
    let timeout: Error | undefined;
    const abandon = (): void => {
      timeout = new AbandonedError(`No answer within ${timeoutMs} ms.`);
      void connection.destroy();
    };
    // Timers run before sockets are read, so after a stall the answer may be waiting unread.
    let lastLook: NodeJS.Immediate | undefined;
    const deadline = setTimeout(() => (lastLook = setImmediate(abandon)), timeoutMs);

    const end = ({ answer, error }: Exchange): void => {
      if (error) pool.discard(connection);
      else pool.giveBack(connection);
      const abandoned = timeout ?? shutdown;
      if (!answer && !abandoned && connection.keptAlive && isClosedByPeer(error)) {
        // The server may have closed the idle socket just as we wrote to it.
        connection = pool.takeFresh(origin);
        connection.send(request, maxResponseBytes, end);
        return;
      }
      clearTimeout(deadline);
      clearImmediate(lastLook);
      done(answer ?? failureOf(abandoned ?? error));
    };
    connection.send(request, maxResponseBytes, end);
  }

  return {
    post(url, headers, body) {
      const target = targets.memo(url);
      if (target.kind === "refused") return Promise.resolve(target);
      const { origin, path, authorization } = target;
      const request = {
        method: "POST",
        path,
        headers: authorization ? { ...headers, authorization } : headers,
        body,
      };
      return lines.run(origin, (done) => send(origin, request, done));
    },

    async close() {
      shutdown = new AbandonedError("The sender was shutting down.");
      dns.cancel();
      await pool.destroy();
    },
  };
}
