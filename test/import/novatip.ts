import { once } from "node:events";
import { createServer } from "node:net";
import { PGlite } from "@electric-sql/pglite";
import pg from "pg";
import { TipSplitterReader } from "../../src/chain/contracts/tip-splitter.ts";
import { importNovatip } from "../../src/tips/import/novatip.ts";
import { Source } from "../../src/tips/import/source.ts";
import { createServerDatabase, serverUrl } from "../support/database-server.ts";
import { LATEST_SCHEMA } from "./novatip-schema.ts";

/** Novatip's own example: with `KEY`, `SEALED_SECRET` opens to `SECRET`. */
export const KEY = "01".repeat(32);
export const SECRET = "0123456789abcdef";
export const SEALED_SECRET =
  "novatip:v1:AgICAgICAgICAgIC:P1BYXgtfTr_qpQy71HFhzg:N-f7en5i98rr9d2qP8On1A";

/** A database to import from, on loopback. The caller closes it. */
export async function startNovatip() {
  const { url, close } = serverUrl
    ? { url: await createServerDatabase(), close: async () => undefined }
    : await servePglite();

  async function query(text: string, values?) {
    const client = new pg.Client(url);
    await client.connect();
    return client.query(text, values).finally(() => client.end());
  }

  return {
    url,
    query,
    close,
    reset: (schema = LATEST_SCHEMA) =>
      query(`drop schema public cascade; create schema public; ${schema}`),
    async add(table: string, ...rows) {
      for (const row of rows) {
        const columns = Object.keys(row).map((name) => `"${name}"`);
        const values = `json_populate_record(null::"${table}", $1)`;
        await query(`insert into "${table}" (${columns}) select ${columns} from ${values}`, [row]);
      }
    },
  };
}

/** Imports into a running test app, and answers the outcome with its notes. */
export async function importInto(app, { url }) {
  const { contractId } = app.splitter;
  const { rpc } = app.engine;
  const reader = new TipSplitterReader({ rpc, contractId, passphrase: app.chain.passphrase });
  const notes = [];
  const report = { progress() {}, note: (subject, text) => notes.push(`${subject}: ${text}`) };
  await app.stopIndexing();
  const source = await Source.open(url);
  try {
    const outcome = await importNovatip({ ...app.engine, source, report }, { contractId, reader });
    return { ...outcome, notes };
  } finally {
    await source.close();
  }
}

/** Authentication passed; ready for a query. */
const WELCOME = Buffer.from("520000000800000000" + "5a0000000549", "hex");

/** For one client at a time. */
async function servePglite() {
  const pglite = await PGlite.create();
  let turn = Promise.resolve();

  async function converse(socket) {
    let unread = Buffer.alloc(0);
    let request = [];
    let isWelcomed = false;
    for await (const chunk of socket) {
      if (!isWelcomed) socket.write(WELCOME);
      else unread = Buffer.concat([unread, chunk]);
      isWelcomed = true;
      while (unread.length > 4 && unread.length > unread.readInt32BE(1)) {
        const message = unread.subarray(0, 1 + unread.readInt32BE(1));
        unread = unread.subarray(message.length);
        request.push(message);
        // A simple query or a sync ends a request.
        if (!"QS".includes(String.fromCharCode(message[0]))) continue;
        socket.write(Buffer.from(await pglite.execProtocolRaw(Buffer.concat(request))));
        request = [];
      }
    }
  }

  const server = createServer((socket) => {
    socket.on("error", () => undefined);
    turn = turn
      .then(() => converse(socket))
      .catch(() => undefined)
      .then(() => pglite.exec("rollback"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `postgres://postgres@127.0.0.1:${server.address().port}/postgres`,
    async close() {
      server.close();
      await turn;
      await pglite.close();
    },
  };
}
