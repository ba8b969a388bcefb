import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/platform/clock.ts";
import { catchUp, running } from "../chain/world.ts";
import { BUYER, FREELANCER, FUNDER, PAYER, useWorlds } from "./world.ts";

const newWorld = useWorlds();
const PARTIES = [FREELANCER, PAYER, FUNDER];

/** Invoice 1 is funded, and due in 30 days. */
async function fundedWorld(options) {
  const world = await newWorld(options);
  world.contract.fund(world.submit(), FUNDER);
  await world.remind();
  await world.news();
  return world;
}

async function toldAfter(world, milliseconds) {
  await world.follow();
  await world.news();
  world.clock.advance(milliseconds);
  await world.remind();
  return world.told();
}

test("each party is warned once as the window opens, and told once that it is overdue", async () => {
  const world = await fundedWorld();
  expect(await toldAfter(world, 28 * DAY - SECOND)).toEqual({});
  expect(await toldAfter(world, SECOND)).toEqual({ invoice_due_soon: PARTIES });
  expect(await toldAfter(world, 2 * DAY)).toEqual({});
  expect(await toldAfter(world, SECOND)).toEqual({ invoice_overdue: PARTIES });
  expect(await toldAfter(world, DAY)).toEqual({});
});

test("a reminder has one id for all, no chain event, and what is left to pay", async () => {
  const world = await fundedWorld({ decimals: 6 });
  world.contract.pay(1, 250_000_000n);
  world.pass(29 * DAY);
  await world.remind();
  const news = await world.news();
  expect(news.map(({ id }) => id)).toEqual(Array(3).fill("invoice_due_soon:1:1796083200"));
  expect(news[1].body).toMatchObject({
    ...{ trigger: "invoice_due_soon", actor: "payer", eventId: null, eventType: null },
    subject: "Invoice #1 due in 48 hours",
    message:
      "Invoice #1 for 1,000.00 USDC, addressed to you, is due on 1 Dec 2026, 00:00 UTC. " +
      "Please pay 750.00 USDC by then.",
  });
});

test("after downtime past the due date, it is overdue and no longer due soon", async () => {
  expect(await toldAfter(await fundedWorld(), 40 * DAY)).toEqual({ invoice_overdue: PARTIES });
});

test("an invoice that was paid during downtime is not called overdue while we catch up", async () => {
  const world = await fundedWorld({ pageSize: 1 });
  for (let n = 0; n < 3; n++) {
    world.submit();
    world.pass(DAY);
    world.chain.skipLedgers(100);
  }
  world.contract.pay(1);
  world.pass(40 * DAY);

  const restarted = world.newReminders();
  do {
    await restarted.runOnce(running);
    world.clock.advance(40 * SECOND);
  } while ((await world.follower.runOnce(running)) === 0);
  await restarted.runOnce(running);
  expect(Object.keys(await world.told())).toEqual(["invoice_submitted", "invoice_paid"]);
});

test("reminders go on during an RPC outage, also in a process that starts in it", async () => {
  const world = await fundedWorld();
  world.node.faults.failNext({ httpStatus: 503 }, { times: Infinity });
  world.clock.advance(29 * DAY);
  await expect(world.follow()).rejects.toThrow("getEvents");
  await catchUp(world.reminders);
  expect(await world.told()).toEqual({ invoice_due_soon: PARTIES });

  world.clock.advance(2 * DAY);
  const restarted = world.newReminders();
  await catchUp(restarted);
  world.clock.advance(MINUTE);
  await catchUp(restarted);
  const [overdue] = await world.news();
  expect(overdue.body.message).toContain("100.00 USDC has been overdue");
});

test("two processes send each reminder once, over more than one batch", async () => {
  const world = await newWorld({ pageSize: 2000 });
  for (let n = 0; n < 520; n++) world.contract.fund(world.submit(), FUNDER);
  world.pass(31 * DAY);
  await world.follow();
  await Promise.all([catchUp(world.newReminders()), catchUp(world.newReminders())]);

  const overdue = (await world.news()).filter(({ type }) => type === "invoice_overdue");
  expect(overdue).toHaveLength(520 * 3);
  expect(new Set(overdue.map(({ id, recipient }) => id + recipient)).size).toBe(520 * 3);
});

test("an invoice that stays overdue past the journal's retention is not announced again", async () => {
  const world = await fundedWorld();
  expect(await toldAfter(world, 31 * DAY)).toEqual({ invoice_overdue: PARTIES });
  await world.db.deleteFrom("events").execute();
  world.contract.pay(1, 1n);
  expect(await toldAfter(world, 400 * DAY)).toEqual({});
});

test("an invoice that was funded before our first ledger gets its reminders", async () => {
  const world = await newWorld({ generation: 1, decimals: 6 });
  world.contract.fund(world.submit(), FUNDER);
  world.pass(DAY);
  world.chain.skipLedgers(10);
  world.chain.forgetBefore(world.chain.latestLedger);
  await world.follow();
  await world.find();

  expect(await toldAfter(world, 28 * DAY)).toEqual({ invoice_due_soon: PARTIES });
  world.clock.advance(2 * DAY);
  await world.remind();
  expect((await world.news())[2].body.message).toBe(
    "Invoice #1 for 1,000.00 USDC, which you funded, has been overdue since 1 Dec 2026, 00:00 UTC.",
  );
});

test.each([
  [true, {}],
  [false, { invoice_due_soon: PARTIES }],
])("a dispute holds reminders, and upheld=%s decides what follows", async (upheld, told) => {
  const world = await fundedWorld();
  world.contract.dispute(1);
  expect(await toldAfter(world, 29 * DAY)).toEqual({});
  world.contract.resolveDispute(1, { upheld });
  expect(await toldAfter(world, HOUR)).toEqual(told);
});

test("reminders follow a changed due date, and pass over what is not fully funded", async () => {
  const world = await newWorld();
  const id = world.submit();
  world.contract.fund(world.submit(), FUNDER, 1n);
  await world.follow();
  world.contract.update(id, { dueDate: world.now() + 60 * 86_400 });
  world.contract.fund(id, FUNDER);
  expect(await toldAfter(world, 31 * DAY)).toEqual({});
  expect(await toldAfter(world, 28 * DAY)).toEqual({ invoice_due_soon: PARTIES });
});

test("a new funder gets the reminder that the others have had, and the old one no more", async () => {
  const world = await fundedWorld();
  await toldAfter(world, 29 * DAY);
  world.contract.transferPosition(1, BUYER);
  expect(await toldAfter(world, HOUR)).toEqual({ invoice_due_soon: [BUYER] });
  expect(await toldAfter(world, DAY)).toEqual({ invoice_overdue: [FREELANCER, PAYER, BUYER] });
});
