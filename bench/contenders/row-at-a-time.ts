import { scValToNative, xdr } from "@stellar/stellar-sdk";
import pg from "pg";
import { request } from "undici";
import { slugOf } from "../harness/creators.ts";

// The usual way to index, and Novatip's: decode with the SDK, then four queries for each tip.
// It keeps no rollups, queues no deliveries, and gets our HTTP client.
const [count = 0, creators = 0, startLedger] = process.argv.slice(2).map(Number);
const { DATABASE_URL, SOROBAN_RPC_URL = "", TIP_SPLITTER_CONTRACT_ID } = process.env;
const db = new pg.Client(DATABASE_URL);
await db.connect();
await db.query(`
  create table creators (id serial primary key, jar_id text unique);
  create table webhooks (id serial primary key, creator_id int references creators, url text);
  create table tips (
    id text primary key, creator_id int references creators, tx_hash text, ledger int,
    ledger_at timestamptz, supporter text, amount numeric, message text
  );
  create table notifications (id serial primary key, creator_id int references creators, payload jsonb);
  create index on webhooks (creator_id);
  create index on tips (creator_id, ledger_at);
  create index on notifications (creator_id, id)`);
for (let n = 0; n < creators; n++) {
  await db.query("insert into creators (jar_id) values ($1)", [`@${slugOf(n)}`]);
}
await db.query(
  "insert into webhooks (creator_id, url) select id, 'http://127.0.0.1' from creators",
);

interface RpcEvent {
  id: string;
  ledger: number;
  ledgerClosedAt: string;
  txHash: string;
  topic: string[];
  value: string;
}

type Tip = [string, bigint, string] | { from: string; amount: bigint; message: string };

const decode = (base64 = ""): unknown => scValToNative(xdr.ScVal.fromXdr(base64, "base64"));

async function page(cursor?: string): Promise<{ events: RpcEvent[]; cursor: string }> {
  const topics = [[xdr.ScVal.scvSymbol("tip").toXdr("base64"), "*"]];
  const params = {
    startLedger: cursor === undefined ? startLedger : undefined,
    filters: [{ contractIds: [TIP_SPLITTER_CONTRACT_ID], topics }],
    pagination: { cursor, limit: 200 },
  };
  const { body } = await request(SOROBAN_RPC_URL, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "getEvents", params }),
  });
  return ((await body.json()) as { result: { events: RpcEvent[]; cursor: string } }).result;
}

async function store({
  id,
  ledger,
  ledgerClosedAt,
  txHash,
  topic,
  value,
}: RpcEvent): Promise<void> {
  const tip = decode(value) as Tip;
  const [from, amount, message] = Array.isArray(tip) ? tip : [tip.from, tip.amount, tip.message];
  const found = await db.query<{ id: number }>("select id from creators where jar_id = $1", [
    decode(topic[1]),
  ]);
  const creator = found.rows[0]?.id;
  await db.query(
    "insert into tips values ($1, $2, $3, $4, $5, $6, $7, $8) on conflict do nothing",
    [...[id, creator, txHash, ledger, ledgerClosedAt, from, amount, message]],
  );
  await db.query("insert into notifications (creator_id, payload) values ($1, $2)", [
    creator,
    { from, amount: String(amount), message, ledger, txHash },
  ]);
  await db.query("select url from webhooks where creator_id = $1", [creator]);
}

const started = performance.now();
for (let stored = 0, cursor: string | undefined; stored < count;) {
  const next = await page(cursor);
  for (const event of next.events) await store(event);
  stored += next.events.length;
  cursor = next.cursor;
}
process.send?.((performance.now() - started) / 1000);
