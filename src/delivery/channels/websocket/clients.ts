import { SECOND } from "../../../platform/clock.ts";
import { ApiError } from "../../../platform/http/api-error.ts";
import type { Job } from "../../../platform/loop.ts";
import type { Client, ClientContext } from "./client.ts";

/** Everyone who is connected to this process. As a job, it keeps their heartbeat. */
export class Clients implements Job {
  readonly name = "websocket heartbeat";
  readonly #context: Pick<ClientContext, "settings" | "clock">;
  readonly #all = new Set<Client>();
  readonly #perIp = new Map<string, number>();

  constructor(context: Pick<ClientContext, "settings" | "clock">) {
    this.#context = context;
  }

  get size(): number {
    return this.#all.size;
  }

  assertRoomFor(ip: string): void {
    const { WS_MAX_CONNECTIONS: most, WS_MAX_CONNECTIONS_PER_IP: each } = this.#context.settings;
    if (this.#all.size >= most) {
      throw new ApiError(503, "TOO_MANY_CONNECTIONS", "The server has no room for another socket.");
    }
    if ((this.#perIp.get(ip) ?? 0) >= each) {
      throw new ApiError(429, "TOO_MANY_CONNECTIONS", `An IP address may have ${each} sockets.`);
    }
  }

  add(client: Client, ip: string): void {
    this.#all.add(client);
    this.#tally(ip, 1);
    void client.ended.then(() => {
      this.#all.delete(client);
      this.#tally(ip, -1);
    });
  }

  runOnce(): Promise<number> {
    const { clock, settings } = this.#context;
    const now = clock().getTime();
    for (const { connection } of this.#all) connection.heartbeat(now);
    return Promise.resolve(Math.min(SECOND, settings.WS_HEARTBEAT_INTERVAL_MS));
  }

  async closeAll(): Promise<void> {
    for (const { connection } of this.#all) connection.close("shutdown");
    await Promise.all([...this.#all].map(({ ended }) => ended));
  }

  #tally(ip: string, change: number): void {
    const count = (this.#perIp.get(ip) ?? 0) + change;
    if (count === 0) this.#perIp.delete(ip);
    else this.#perIp.set(ip, count);
  }
}
