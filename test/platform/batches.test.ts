import { sql } from "kysely";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openDatabase } from "../../src/platform/database/database.ts";
import { rowSet } from "../../src/platform/database/row-set.ts";
import { freshStorage } from "../support/database.ts";

let database;
beforeAll(async () => void (database = await openDatabase(await freshStorage())));
afterAll(() => database.close());

test.each([
  ["text", ["", null, "plain", '{"a",\\}', "NULL"]],
  ["text", ["é", null, "", "🎉 thanks", "last"]],
  ["text", []],
  ["bigint", [null, -1, 2 ** 40]],
  ["numeric", [2n ** 127n - 1n, null, 0n]],
  ["boolean", [false, null, true]],
  ["timestamptz", [new Date(1), null, new Date("2027-01-03T14:00:05.678Z")]],
])("a row set carries %s values unchanged (%#)", async (type, values) => {
  const set = rowSet("incoming", values, { value: [type, (value) => value] });
  const { rows } = await sql`select value from ${set}`.execute(database.db);
  expect(rows.map(({ value }) => value)).toEqual(values);
});
