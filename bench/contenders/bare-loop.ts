import { Pool } from "undici";
import { tipBody } from "../harness/tip-body.ts";

// No queue, no signature and no record: only what the HTTP client costs.
const CONNECTIONS = 64;
const [url = "", count] = process.argv.slice(2);
const pool = new Pool(url, { connections: CONNECTIONS });
const bodies = Array.from({ length: Number(count) }, (_, n) => tipBody(n));
const headers = { "content-type": "application/json" };

async function post(): Promise<void> {
  for (let body = bodies.pop(); body !== undefined; body = bodies.pop()) {
    await (await pool.request({ method: "POST", path: "/", headers, body })).body.dump();
  }
}

process.on("message", () => undefined);
await Promise.all(Array.from({ length: CONNECTIONS }, post));
