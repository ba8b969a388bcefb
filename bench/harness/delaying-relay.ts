import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";

/** The way to a server on loopback, with `delayMs` added to each round trip. */
export async function startDelayingRelay(
  serverUrl: string,
  delayMs: number,
): Promise<{ url: string; close(): void }> {
  const url = new URL(serverUrl);
  const port = Number(url.port);
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: "127.0.0.1", port, noDelay: true });
    client.pipe(server);
    server.on("data", (data) => setTimeout(() => client.write(data), delayMs));
    server.on("error", () => undefined).on("close", () => setTimeout(() => client.end(), delayMs));
    client.on("error", () => undefined).on("close", () => server.destroy());
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.port = String((relay.address() as AddressInfo).port);
  return { url: url.href, close: () => void relay.close() };
}
