import { once } from "node:events";
import { connect } from "node:net";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SECOND } from "../../src/platform/clock.ts";
import { openDatabase } from "../../src/platform/database/database.ts";
import { AnswerCache } from "../../src/platform/http/answer-cache.ts";
import { ApiError } from "../../src/platform/http/api-error.ts";
import { freshStorage } from "../support/database.ts";
import { startBareServer } from "./server-rig.ts";

let database;
const run = (text, db = database.requestDb) => sql.raw(text).execute(db);
beforeAll(async () => {
  database = await openDatabase(await freshStorage());
  await run("create table notes (n int)");
});
afterAll(() => database.close());

/** A route over the table `notes`, whose answer says which read made it. */
async function startRoute(during?) {
  const { server } = await startBareServer();
  const time = { now: 0 };
  const context = { clock: () => new Date(time.now), commitCount: database.commitCount };
  const cache = new AnswerCache(context, { headers: { "x-held": "yes" } });
  let reads = 0;
  server.get("/notes/:name", (_request, reply) =>
    cache.answer(reply, async () => {
      const read = ++reads;
      return { read, padding: await during?.(read) };
    }),
  );
  const get = (name = "a") => server.inject(`/notes/${name}`);
  return { server, time, get, read: async (name?) => (await get(name)).json().read };
}

test("holds each answer for a second", async () => {
  const { time, read } = await startRoute();
  expect([await read("a"), await read("b"), await read("a?unknown=1")]).toEqual([1, 2, 1]);
  time.now = SECOND - 1;
  expect(await read()).toBe(1);
  time.now = SECOND;
  expect(await read()).toBe(3);
});

test("requests that miss together share one read", async () => {
  const { read } = await startRoute(() => run("select 1").then(() => undefined));
  expect(await Promise.all([read(), read(), read()])).toEqual([1, 1, 1]);
});

test("reads all the requests that arrive together before it answers one", async () => {
  const { server } = await startRoute();
  const steps = [];
  server.addHook("onRequest", async () => void steps.push("read"));
  server.addHook("onSend", async () => void steps.push("answer"));
  await server.listen({ host: "127.0.0.1", port: 0 });
  const sockets = [1, 2].map(() => connect(server.addresses()[0].port, "127.0.0.1"));
  const ask = (socket) => {
    socket.write("GET /notes/a HTTP/1.1\r\nHost: localhost\r\n\r\n");
    return once(socket, "data");
  };
  // The first round opens the connections and fills the cache.
  await Promise.all(sockets.map(ask));
  await Promise.all(sockets.map(ask));
  expect(steps.slice(4)).toEqual(["read", "read", "answer", "answer"]);
});

test.each([
  ["insert into notes values (1)", 2],
  ['UPDATE "notes" set n = 2', 2],
  ["with gone as (delete\n from notes returning n) select * from gone", 2],
  ["select n as share from notes", 1],
])("after %j, the answer is from read %i", async (statement, expected) => {
  const { read } = await startRoute();
  await read();
  await run(statement);
  expect(await read()).toBe(expected);
});

test("a lone statement of background work, such as a claim, drops no answer", async () => {
  const { read } = await startRoute();
  await read();
  await run("insert into notes values (1)", database.db);
  expect(await read()).toBe(1);
});

test("an answer read while a transaction is open is dropped at its commit", async () => {
  const { read } = await startRoute();
  await database.db.transaction().execute(async (tx) => {
    await run("insert into notes values (1)", tx);
    await read();
  });
  expect(await read()).toBe(2);
});

test("a read that a commit overtakes serves no later request", async () => {
  let reach, finish;
  const reached = new Promise((resolve) => (reach = resolve));
  const finished = new Promise((resolve) => (finish = resolve));
  const { read } = await startRoute(async (n) => (n === 1 ? (reach(), finished) : undefined));
  const slow = read();
  await reached;
  await run("insert into notes values (1)");
  expect(await read()).toBe(2);
  finish();
  expect([await slow, await read()]).toEqual([1, 2]);
});

test("an error is not held, and gets none of a success's headers", async () => {
  const { get } = await startRoute(async (n) => {
    if (n === 1) throw new ApiError(404, "NOT_FOUND", "Not yet.");
  });
  const answers = [await get(), await get()];
  expect(answers.map(({ statusCode, headers }) => [statusCode, headers["x-held"]])).toEqual([
    [404, undefined],
    [200, "yes"],
  ]);
});

test("the oldest answers make room once they fill 8 MB", async () => {
  const { read } = await startRoute(async () => "x".repeat(3 * 1024 * 1024));
  for (const name of ["a", "b", "c"]) await read(name);
  expect([await read("c"), await read("a")]).toEqual([3, 4]);
});
