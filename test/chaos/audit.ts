import { MINUTE, SECOND } from "../../src/platform/clock.ts";
import { followedTo, type Creator } from "./cast.ts";
import { chargedOncePerPeriod, paymentsReportedOnce, readBills } from "./checks/billing.ts";
import { books } from "./checks/books.ts";
import { copiesKeepTheirId, deliveredOrFailed, leasesHeld } from "./checks/deliveries.ts";
import { resumedInTime, stallsAfter } from "./checks/resumption.ts";
import type { Kill } from "./faults.ts";
import { operatorOf } from "./operator.ts";
import { differ, groupBy, tipsOnChain } from "./truth.ts";
import type { World } from "./world.ts";

const EXAMPLES = 3;

/** Lets the product come to rest, prints each check and the figures, and answers whether all held. */
export async function audit(world: World, creators: Creator[], traffic, kills: Kill[]) {
  const { chain, receivers, fleet } = world;
  const operator = operatorOf(world);
  let allHeld = true;

  async function check(promise: string, search: Iterable<string> | AsyncIterable<string>) {
    const problems = [];
    for await (const problem of search) problems.push(problem);
    allHeld &&= problems.length === 0;
    console.log(problems.length ? `FAILED  ${promise}: ${problems.length}` : `ok      ${promise}`);
    for (const problem of problems.slice(0, EXAMPLES)) console.log(`          ${problem}`);
  }

  const isAtHead = await followedTo(world, chain.openLedger, 5 * MINUTE);
  await check("The work came to an end", [
    ...(isAtHead ? [] : ["the follower did not reach the head"]),
    ...differ("pending deliveries", await operator.awaitEmptyQueue(), 0),
  ]);

  const tips = tipsOnChain(world);
  const bills = await readBills(creators, traffic.mandates, tips);
  await check("The books equal the chain", books(world, creators, tips));
  await check("No mandate was charged twice for a period", chargedOncePerPeriod(bills));
  await check("Each payment was reported once", paymentsReportedOnce(bills));
  await check("No request was refused", traffic.problems);

  const expected = destinations(creators, tips, bills);
  const failed = await operator.failedEvents();
  await check("Each event arrived or shows as failed", deliveredOrFailed(world, expected, failed));
  const stalls = stallsAfter(world, kills, tips, bills);
  await check("Work resumed within a minute of each kill", resumedInTime(world, stalls));

  receivers.areFlaky = false;
  for (const endpoint of receivers.endpoints) endpoint.outage = undefined;
  await operator.requeueFailed();
  await operator.awaitEmptyQueue();
  await check("After a requeue, each event arrived", deliveredOrFailed(world, expected, new Set()));
  await check("Duplicates carry the same id and body", copiesKeepTheirId(world, expected));

  await fleet.stop("SIGKILL");
  await check("No delivery was sent or settled without its lease", leasesHeld(world));
  await check(
    "No process crashed",
    fleet.members.flatMap(({ name, crashes }) => [...differ(`${name}'s crashes`, crashes, 0)]),
  );

  const copies = [...expected.keys()].map((id) => Math.max(0, receivers.accepted(id) - 1));
  const collections = bills.flatMap(({ payments }) => payments.slice(1));
  const longest = [...groupBy(stalls, ({ work }) => work)].map(([work, each]) => {
    const seconds = Math.max(...each.map(({ duration }) => duration)) / SECOND;
    return `${work} ${seconds.toFixed(1)} s`;
  });
  console.log(`
Events: ${expected.size}, with ${bills.length} mandates and ${collections.length} collections
Failed, then requeued: ${failed.size}
Duplicates: ${copies.reduce((a, b) => a + b, 0)}
Longest stall after a kill: ${longest.join(", ")}`);
  return allHeld;
}

/** A tip is announced under its event id, unless it paid a mandate. */
function destinations(creators: Creator[], tips, bills) {
  const creatorOf = ({ jarId }) => creators.find((creator) => creator.jarId === jarId);
  const payments = new Set(bills.flatMap((bill) => bill.payments));
  return new Map([
    ...tips.filter((tip) => !payments.has(tip)).map((tip) => [tip.id, creatorOf(tip).tipEndpoint]),
    ...bills.flatMap(({ mandate, events }) =>
      events.map(({ id }) => [id, creatorOf(mandate).billingEndpoint]),
    ),
  ]);
}
