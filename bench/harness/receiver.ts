import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { generate } from "selfsigned";
import { MINUTE } from "../../src/platform/clock.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import { scratch } from "./scratch.ts";

export interface Receiver {
  /** The first of `urls`. */
  url: string;
  urls: string[];
  /** A request under this URL is never answered. */
  hangingUrl: string;
  /** What a sender's process needs to accept the certificate. */
  trust: Environment;
  /**
   * Waits for `count` events, and returns when each came, by id and in order. A repeat of an id
   * does not count. Rejects if a minute passes with none.
   */
  expect(count: number): Promise<Map<string, number>>;
  /** How many connections were made since the last `expect`. */
  handshakes(): number;
  close(): void;
}

export interface ReceiverOptions {
  /** How many ports it listens on. */
  origins?: number;
  /** How long it takes to respond. */
  delayMs?: number;
  /** Given if bodies are batches, whose events then count one by one. */
  batchSize?: number;
}

/** TLS servers in this process, which is never the sender's. */
export async function startReceiver(options: ReceiverOptions = {}): Promise<Receiver> {
  const { origins = 1, delayMs = 0, batchSize } = options;
  let arrived: (id: string) => void = () => undefined;
  const listener: RequestListener = (request, response) => {
    if (request.url?.startsWith("/hang")) return;
    const id = String(request.headers["webhook-id"]);
    const accept = (ids: string[]): void => {
      if (delayMs > 0) setTimeout(() => response.end("ok"), delayMs);
      else response.end("ok");
      for (const each of ids) arrived(each);
    };
    if (batchSize) {
      void json(request).then((body) =>
        accept((body as { events: unknown[] }).events.map((_event, n) => `${id}/${n}`)),
      );
    } else request.resume().on("end", () => accept([id]));
  };
  const certificate = await makeCertificate();
  const servers = Array.from({ length: origins }, () =>
    createServer(certificate, listener).listen({ host: "127.0.0.1", port: 0, backlog: 4096 }),
  );
  await Promise.all(servers.map((server) => once(server, "listening")));
  const urls = servers.map(
    (server) => `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
  );
  const [url = ""] = urls;
  let handshakes = 0;
  for (const server of servers) server.on("connection", () => (handshakes += 1));

  return {
    url,
    urls,
    hangingUrl: `${url}/hang`,
    trust: { NODE_EXTRA_CA_CERTS: certificate.file },
    expect: (count) =>
      new Promise((resolve, reject) => {
        handshakes = 0;
        const times = new Map<string, number>();
        const giveUp = (): void => reject(new Error(`Only ${times.size} of ${count} arrived.`));
        const silence = setTimeout(giveUp, MINUTE).unref();
        arrived = (id) => {
          if (times.has(id) || times.size === count) return;
          times.set(id, performance.now());
          silence.refresh();
          if (times.size === count) resolve(times);
        };
      }),
    handshakes: () => handshakes,
    close: () => servers.forEach((server) => server.close().closeAllConnections()),
  };
}

async function makeCertificate(): Promise<{ cert: string; key: string; file: string }> {
  const { cert, private: key } = await generate([{ name: "commonName", value: "receiver" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }],
  });
  const file = join(scratch, "receiver.pem");
  await writeFile(file, cert);
  return { cert, key, file };
}
