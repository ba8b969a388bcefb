import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/**
 * The way to a server on loopback. A test can make it `cut`, `silent` (it drops requests) or
 * `frozen` (like a stopped process, its present sockets read no more answers), and `open` again.
 */
export async function startRelay(serverUrl: string) {
  const url = new URL(serverUrl);
  const serverPort = Number(url.port);
  let state = "open";
  const links = [];
  const relay = createServer((client) => {
    if (state === "cut") return client.destroy();
    const server = connect(serverPort, "127.0.0.1");
    links.push({ client, server });
    client.on("data", (data) => state !== "silent" && server.write(data));
    server.pipe(client);
    for (const end of [client, server]) {
      end.on("error", () => undefined).on("close", () => [client, server].map((s) => s.destroy()));
    }
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  onTestFinished(() => void relay.close());
  url.port = relay.address().port;
  return {
    url: url.href,
    make(next: "open" | "cut" | "silent" | "frozen") {
      state = next;
      for (const { client, server } of links) {
        if (next === "cut") client.destroy();
        if (next === "frozen") server.unpipe();
      }
    },
  };
}
