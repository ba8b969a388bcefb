import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { constructEvent, WebhookVerificationError, type Mandate } from "ledgerbell/client";

const LEDGERBELL_URL = required("LEDGERBELL_URL");
const API_KEY = required("LEDGERBELL_API_KEY");
const WEBHOOK_SECRET = required("LEDGERBELL_WEBHOOK_SECRET");

/** 12.50 USDC, which has seven decimals. */
const MUG = { description: "A mug", amountRaw: "125000000" };
const LARGEST_WEBHOOK_BYTES = 1024 * 1024;

interface Order {
  id: string;
  status: "open" | "shipped";
  txSignature?: string;
}

// A real shop keeps both in its database, and changes them in one transaction.
const ordersByMandate = new Map<string, Order>();
const handledEvents = new Set<string>();

async function openOrder(response: ServerResponse): Promise<void> {
  const order: Order = { id: randomUUID(), status: "open" };
  const answer = await fetch(new URL("/v1/mandates", LEDGERBELL_URL), {
    method: "POST",
    headers: {
      authorization: `Bearer ${API_KEY}`,
      "content-type": "application/json",
      // Makes it safe to repeat this request after a timeout.
      "idempotency-key": order.id,
    },
    body: JSON.stringify({ ...MUG, metadata: { orderId: order.id } }),
  });
  if (!answer.ok) throw new Error(`Ledgerbell answered ${answer.status}: ${await answer.text()}`);

  const mandate = (await answer.json()) as Mandate;
  ordersByMandate.set(mandate.id, order);
  response.writeHead(303, { location: mandate.checkoutUrl }).end();
}

async function receiveWebhook(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const event = constructEvent(
    await readBody(request),
    request.headers["jorvi-signature"],
    WEBHOOK_SECRET,
  );

  // An event can arrive more than once. Its id stays the same.
  if (handledEvents.has(event.id)) return void response.end("duplicate");
  if (event.type === "charge.succeeded") {
    const order = ordersByMandate.get(event.data.mandateId);
    if (order) ship(order, event.data.txSignature);
  }
  handledEvents.add(event.id);
  response.end("ok");
}

function ship(order: Order, txSignature: string): void {
  order.status = "shipped";
  order.txSignature = txSignature;
  console.log(`Shipping order ${order.id}`);
}

/** The signature covers the exact bytes, so no JSON parser may come first. */
async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_WEBHOOK_BYTES) throw new Error("The request is too large.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
  switch (`${request.method ?? ""} ${request.url ?? ""}`) {
    case "GET /":
      response.setHeader("content-type", "text/html");
      return void response.end(
        `<form method="post" action="/orders"><button>Buy a mug</button></form>`,
      );
    case "POST /orders":
      return openOrder(response);
    case "GET /orders":
      response.setHeader("content-type", "application/json");
      return void response.end(JSON.stringify([...ordersByMandate.values()]));
    case "POST /webhooks":
      return receiveWebhook(request, response);
    default:
      response.writeHead(404).end();
  }
}

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

const server = createServer((request, response) => {
  route(request, response).catch((error: unknown) => {
    if (error instanceof WebhookVerificationError)
      return void response.writeHead(400).end(error.message);
    console.error(error);
    // Ledgerbell retries a webhook that is not answered with a 2xx.
    response.writeHead(500).end();
  });
});

server.listen(Number(process.env.PORT ?? 4242), "127.0.0.1", () => {
  console.log(`The shop is at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
