import { generateSecret } from "../../src/delivery/channels/webhook/signature.ts";
import { tipBody } from "../harness/tip-body.ts";

const LOOP_CONNECTIONS = 64;

/** It carries its URL and secret in plain text, which spares a rival our lookup and decryption. */
export interface Webhook {
  eventId: string;
  address: string;
  secret: string;
  payload: string;
}

export function webhooksFor(urls: string[], count: number, endpoints: number): Webhook[] {
  const [secret, payload] = [generateSecret(), tipBody(count)];
  return Array.from({ length: count }, (_, n) => {
    const address = `${urls[n % urls.length] ?? ""}/creator-${n % endpoints}`;
    return { eventId: `tip-${n}`, address, secret, payload };
  });
}

/** Keeps `connections` sends in flight until all are done. */
export async function sendAll<Item>(
  items: Item[],
  send: (item: Item) => Promise<unknown>,
  connections = LOOP_CONNECTIONS,
): Promise<void> {
  const remaining = items.values();
  const work = async (): Promise<void> => {
    for (const item of remaining) await send(item);
  };
  await Promise.all(Array.from({ length: connections }, work));
}
