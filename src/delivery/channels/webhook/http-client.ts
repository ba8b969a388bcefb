import { Resolver } from "node:dns/promises";
import { LRUCache } from "lru-cache";
import { ConnectionPool } from "./connection-pool.ts";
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
  let shutdown: Error | undefined;

  return {
    async post(url, headers, body) {
      if (shutdown) return failureOf(shutdown);
      const target = targets.memo(url);
      if (target.kind === "refused") return target;
      const { origin, path, authorization } = target;
      const request = {
        method: "POST",
        path,
        headers: authorization ? { ...headers, authorization } : headers,
        body,
      };

      let connection = pool.take(origin);
      let timeout: Error | undefined;
      const abandon = (): void => {
        timeout = new AbandonedError(`No answer within ${timeoutMs} ms.`);
        void connection.destroy();
      };
      // Timers run before sockets are read, so after a stall the answer may be waiting unread.
      let lastLook: NodeJS.Immediate | undefined;
      const deadline = setTimeout(() => (lastLook = setImmediate(abandon)), timeoutMs);
      const abandoned = (): Error | undefined => timeout ?? shutdown;

      let exchange = await connection.send(request, maxResponseBytes);
      if (
        !exchange.answer &&
        connection.keptAlive &&
        isClosedByPeer(exchange.error) &&
        !abandoned()
      ) {
        // The server may have closed the idle socket just as we wrote to it.
        pool.discard(connection);
        connection = pool.takeFresh(origin);
        exchange = await connection.send(request, maxResponseBytes);
      }
      clearTimeout(deadline);
      clearImmediate(lastLook);

      if (exchange.error) pool.discard(connection);
      else pool.giveBack(connection);
      return exchange.answer ? exchange.answer : failureOf(abandoned() ?? exchange.error);
    },

    async close() {
      shutdown = new AbandonedError("The sender was shutting down.");
      dns.cancel();
      await pool.destroy();
    },
  };
}
