import type { LookupAddress } from "node:dns";
import { isIP, isIPv6, type LookupFunction } from "node:net";
import { errors, Pool, ProxyAgent, type buildConnector, type Dispatcher } from "undici";
import { basicAuthorization } from "./target.ts";

/** No tunnel was opened. `statusCode` is the proxy's response to `CONNECT`, if it gave one. */
export class TunnelError extends Error {
  readonly statusCode: number | undefined;

  constructor({ statusCode, cause }: { statusCode?: number; cause?: unknown }) {
    super("The proxy opened no tunnel.", { cause });
    this.statusCode = statusCode;
  }
}

type AgentOptions = Pool.Options & {
  factory: (origin: string | URL, options: Pool.Options) => Dispatcher;
};

/** An agent whose every connection is a tunnel to an address that `lookup` returned. */
export function createProxyAgent(
  proxyUrl: string,
  options: AgentOptions,
  { lookup, timeoutMs }: { lookup: LookupFunction; timeoutMs: number },
): Dispatcher {
  const url = new URL(proxyUrl);
  // Half, so that a silent proxy is found out before the deadline blames the receiver.
  const proxyTls = { timeout: Math.ceil(timeoutMs / 2) };
  return new ProxyAgent({
    ...options,
    uri: url.origin,
    token: basicAuthorization(url),
    proxyTls,
    clientFactory: (origin, pool) => new ProxyPool(origin, { ...pool, headersTimeout: timeoutMs }),
    factory(origin, pool: Pool.Options) {
      const connect = toCheckedAddress(pool.connect as buildConnector.connector, lookup);
      return options.factory(origin, { ...pool, connect });
    },
  });
}

/** Given the name, the proxy would resolve it again, and might get a private address. */
function toCheckedAddress(
  tunnel: buildConnector.connector,
  lookup: LookupFunction,
): buildConnector.connector {
  return (target, callback) => {
    const { hostname, port } = target;
    if (isIP(hostname)) {
      tunnel(target, callback);
      return;
    }
    lookup(hostname, { all: true }, (error, addresses) => {
      if (error) {
        callback(error, null);
        return;
      }
      const [{ address }] = addresses as [LookupAddress];
      const host = (isIPv6(address) ? `[${address}]` : address) + (port && `:${port}`);
      tunnel({ ...target, host, servername: hostname }, callback);
    });
  };
}

/** The connections to the proxy itself. `ProxyAgent` would report their errors as a receiver's. */
class ProxyPool extends Pool {
  override async connect(options: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> {
    const response = await super.connect(options).catch((cause: unknown) => {
      // A proxy stays silent for as long as the receiver does.
      throw cause instanceof errors.HeadersTimeoutError ? cause : new TunnelError({ cause });
    });
    if (response.statusCode === 200) return response;
    response.socket.on("error", () => undefined).destroy();
    throw new TunnelError({ statusCode: response.statusCode });
  }
}
