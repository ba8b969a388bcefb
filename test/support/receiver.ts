import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export interface ReceivedRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Answers a request. One that never ends the response makes the endpoint hang. */
export type Respond = (request: ReceivedRequest, response: ServerResponse) => void;

export interface Receiver {
  url: string;
  requests: ReceivedRequest[];
  respond: Respond;
  /** Resolves once at least `count` requests have arrived in all. */
  waitFor(count: number): Promise<ReceivedRequest[]>;
  close(): Promise<void>;
}

/** A webhook endpoint on loopback that records what it gets and closes when the test ends. */
export async function startReceiver(
  respond: Respond = (_request, response) => response.end("ok"),
): Promise<Receiver> {
  const arrivals = new EventEmitter();
  const server = createServer((incoming, response) => {
    const chunks: Buffer[] = [];
    incoming.on("data", (chunk: Buffer) => chunks.push(chunk));
    incoming.on("end", () => {
      const body = Buffer.concat(chunks).toString();
      const request = { path: incoming.url ?? "", headers: incoming.headers, body };
      receiver.requests.push(request);
      receiver.respond(request, response);
      arrivals.emit("request");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  const receiver: Receiver = {
    url: `http://127.0.0.1:${String(port)}`,
    requests: [],
    respond,
    async waitFor(count) {
      while (receiver.requests.length < count) await once(arrivals, "request");
      return receiver.requests;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  onTestFinished(() => receiver.close());
  return receiver;
}
