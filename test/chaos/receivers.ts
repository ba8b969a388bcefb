import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import type { Random } from "./random.ts";

export type Conduct = "accept" | "fail" | "hang" | "reset";

const MISCONDUCT: Conduct[] = ["fail", "hang", "reset"];
/** How often an endpoint misbehaves outside of any outage. */
const FLAKINESS = 0.01;
/** Answers take a while, so that every fault finds requests in flight. */
const LONGEST_ANSWER_MS = 800;

export interface Arrival {
  at: number;
  conduct: Conduct;
  /** When the request was answered or cut off. */
  endedAt?: number;
  isAnswered?: boolean;
}

export interface Endpoint {
  url: string;
  secret?: string;
  /** What it does with every request, for as long as this is set. */
  outage?: Conduct;
}

/** Every creator's webhook endpoints, on one loopback server that remembers each request. */
export async function startReceivers(random: Random) {
  const endpoints: Endpoint[] = [];
  /** By `webhook-id`. */
  const events = new Map<string, { endpoint: Endpoint; body: string; arrivals: Arrival[] }>();
  const problems: string[] = [];

  function note(endpoint: Endpoint, headers, body: string, arrival: Arrival) {
    const id = headers["webhook-id"];
    const event = events.get(id) ?? { endpoint, body, arrivals: [] };
    events.set(id, event);
    event.arrivals.push(arrival);
    if (event.body !== body || event.endpoint !== endpoint) problems.push(`${id} names two events`);
    try {
      const verified = new Webhook(endpoint.secret).verify(body, headers) as { id: string };
      if (verified.id !== id) problems.push(`${id} has the id ${verified.id} in its body`);
    } catch (error) {
      problems.push(`${id}: ${error.message}`);
    }
  }

  function answer(response: ServerResponse, arrival: Arrival) {
    receivers.inFlight += 1;
    response.on("close", () => {
      receivers.inFlight -= 1;
      arrival.endedAt = Date.now();
      arrival.isAnswered = response.writableEnded;
    });
    if (arrival.conduct === "fail") response.writeHead(500).end();
    if (arrival.conduct === "reset") response.socket?.resetAndDestroy();
    if (arrival.conduct === "accept") {
      setTimeout(() => response.end(), random.between(0, LONGEST_ANSWER_MS));
    }
  }

  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const endpoint = endpoints[Number(request.url.slice(1))];
    const isFlaky = receivers.areFlaky && random.fraction() < FLAKINESS;
    const conduct = endpoint.outage ?? (isFlaky ? random.pick(MISCONDUCT) : "accept");
    const arrival = { at: Date.now(), conduct };
    note(endpoint, request.headers, body, arrival);
    answer(response, arrival);
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  const { port } = server.address() as AddressInfo;

  const receivers = {
    endpoints,
    events,
    problems,
    areFlaky: true,
    inFlight: 0,
    add(): Endpoint {
      endpoints.push({ url: `http://127.0.0.1:${port}/${endpoints.length}` });
      return endpoints.at(-1);
    },
    /** How many times the event was taken. */
    accepted: (id: string) =>
      events.get(id)?.arrivals.filter(({ conduct }) => conduct === "accept").length ?? 0,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return receivers;
}
