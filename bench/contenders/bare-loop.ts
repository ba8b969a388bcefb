import { Pool } from "undici";
import { sendAll, webhooksFor } from "./webhooks.ts";

// No queue, no signature and no record: only what the HTTP client costs.
const [url = "", count, endpoints] = process.argv.slice(2);
const pool = new Pool(url);
const headers = { "content-type": "application/json" };

process.on("message", () => undefined);
await sendAll(webhooksFor("", Number(count), Number(endpoints)), async ({ address, payload }) => {
  await (await pool.request({ method: "POST", path: address, headers, body: payload })).body.dump();
});
