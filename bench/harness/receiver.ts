import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { generate } from "selfsigned";
import { MINUTE } from "../../src/platform/clock.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import { scratch } from "./scratch.ts";

export interface Receiver {
  url: string;
  /** A request under this URL is never answered. */
  hangingUrl: string;
  /** What a sender's process needs to accept the certificate. */
  trust: Environment;
  /**
   * Waits for `count` webhooks, and answers when each came, by id and in order. A repeat of an id
   * does not count. Rejects if a minute passes with none.
   */
  expect(count: number): Promise<Map<string, number>>;
  close(): void;
}

/** It runs in this process, which is never the sender's. */
export async function startReceiver({ tls = false } = {}): Promise<Receiver> {
  let arrived: (id: string | undefined) => void = () => undefined;
  const listener: RequestListener = (request, response) => {
    if (request.url?.startsWith("/hang")) return;
    request.resume().on("end", () => {
      response.end("ok");
      arrived(request.headers["webhook-id"]?.toString());
    });
  };
  const certificate = tls ? await makeCertificate() : undefined;
  const server = certificate ? createTlsServer(certificate, listener) : createServer(listener);
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  const url = `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    hangingUrl: `${url}/hang`,
    trust: certificate ? { NODE_EXTRA_CA_CERTS: certificate.file } : {},
    expect: (count) =>
      new Promise((resolve, reject) => {
        const times = new Map<string, number>();
        const giveUp = (): void => reject(new Error(`Only ${times.size} of ${count} arrived.`));
        const silence = setTimeout(giveUp, MINUTE).unref();
        arrived = (id = `unsigned-${times.size}`) => {
          if (times.has(id) || times.size === count) return;
          times.set(id, performance.now());
          silence.refresh();
          if (times.size === count) resolve(times);
        };
      }),
    close: () => server.close().closeAllConnections(),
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
