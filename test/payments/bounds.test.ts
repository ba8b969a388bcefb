import { sql } from "kysely";
import { afterAll, expect, inject, it } from "vitest";
import { publish } from "../../src/delivery/events.ts";
import { DAY } from "../../src/platform/clock.ts";
import { withBooksLocked } from "../../src/tips/books/lock.ts";
import { never, startShop } from "../billing/shop.ts";
import { someWallet, totalOf } from "../tips/world.ts";

const onServer = inject("template").DATABASE_URL !== undefined;
const shop = await startShop();
afterAll(shop.close);
const { chain, db, splitter } = shop;

it.runIf(onServer)("opens, cancels and expires orders while the books are locked", async () => {
  const merchant = await shop.newMerchant();
  const overdue = await merchant.open();
  chain.passTime(2 * DAY);
  await shop.index();
  await withBooksLocked(db, async () => {
    const [first] = await Promise.all(Array.from({ length: 10 }, () => merchant.open()));
    expect((await merchant.call("POST", `/mandates/${first.id}/cancel`)).status).toBe("revoked");
    await shop.jobs("expirer")[0].runOnce(never);
    expect((await merchant.read(overdue)).status).toBe("expired");
  });
});

it("deletes a long history of events over many commits", async () => {
  const { id: recipient, token } = await shop.newMerchant();
  const event = (_, n) => ({ id: `e${n}`, type: "tip.received", recipient, payload: "{}" });
  await publish(db, "tips", Array.from({ length: 3500 }, event), shop.clock());
  await sql
    .raw(
      `create table erasures (commit bigint);
       create function note_erasure() returns trigger language plpgsql
         as 'begin insert into erasures values (txid_current()); return null; end';
       create trigger noted after delete on events for each row execute function note_erasure()`,
    )
    .execute(db);

  expect((await shop.request("DELETE", "/creators/me", { token })).status).toBe(204);
  const { rows } = await sql`select count(*) from erasures group by commit order by 1`.execute(db);
  expect(rows.map(({ count }) => count)).toEqual([500, 1000, 1000, 1000]);
});

it("keeps a bounded past of a jar that changes hands without end, and books its tips", async () => {
  const merchant = await shop.newMerchant();
  const { jarId, wallet } = merchant;
  for (let round = 0; round < 40; round++) {
    splitter.transferJar(jarId, someWallet());
    splitter.tip({ from: someWallet(), jarId, amount: 1000n });
    splitter.transferJar(jarId, wallet.address);
    splitter.tip({ from: someWallet(), jarId, amount: 1n });
  }
  await shop.index();
  const jar = await db.selectFrom("jars").selectAll().where("id", "=", jarId).executeTakeFirst();
  expect(jar.pastOwners).toHaveLength(50);
  expect(await totalOf(shop, merchant)).toBe("40");
});
