import { expect, test } from "vitest";
import { streamStatus } from "../../src/chain/status.ts";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { FUNDER, useWorlds } from "./world.ts";

const newWorld = useWorlds();

test("an invoice that cannot be read waits alone, and is not called overdue meanwhile", async () => {
  const world = await newWorld();
  const subjects = async () => [
    ...new Set((await world.news()).map(({ body }) => body.invoice.id)),
  ];
  const unreadable = world.submit();
  world.contract.fund(unreadable, FUNDER);
  await world.follow();
  await world.news();
  // Without its funding, the payment cannot be applied until the invoice is read.
  await world.db.updateTable("invoices").set({ fundedAt: null }).execute();

  world.node.faults.failNext({ failedRead: "Invoice" }, { times: Infinity });
  world.contract.pay(unreadable);
  const other = world.submit();
  await world.follow();
  world.pass(31 * DAY);
  await world.remind();
  expect(await subjects()).toEqual([other]);
  expect((await streamStatus(world.db, "invoices")).waiting).toMatchObject([
    { key: `invoice ${unreadable}`, events: 1 },
  ]);

  world.node.faults.clear();
  world.pass(MINUTE);
  await world.remind();
  expect(Object.keys(await world.told())).toEqual(["invoice_paid"]);
});
