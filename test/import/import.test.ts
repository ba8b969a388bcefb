import { createHmac, randomBytes } from "node:crypto";
import { sql } from "kysely";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { migrations } from "../../src/app/migrations.ts";
import { migrate } from "../../src/platform/database/migrate.ts";
import { retireBooks } from "../../src/tips/books/past.ts";
import { startApp } from "../support/app.ts";
import { fingerprinter } from "../support/fingerprint.ts";
import { startReceiver } from "../support/receiver.ts";
import { testWallet } from "../support/wallet.ts";
import { pagedIndexer, someWallet } from "../tips/world.ts";
import { FIRST_SCHEMA } from "./novatip-schema.ts";
import { importInto, KEY, SEALED_SECRET, SECRET, startNovatip } from "./novatip.ts";

let app, novatip;
beforeAll(async () => {
  [app, novatip] = await Promise.all([startApp({ WEBHOOK_ENCRYPTION_KEY: KEY }), startNovatip()]);
});
afterAll(() => Promise.all([app.close(), novatip.close()]));
beforeEach(async () => {
  await novatip.reset();
  // Each test has a Novatip of its own, which earlier imports know nothing of.
  await sql`truncate imported_rows`.execute(app.db);
});

const fan = someWallet();
const someHash = () => randomBytes(32).toString("hex");
const run = () => importInto(app, novatip);

/** A creator of Novatip's, with a jar that is older than the node's history. */
async function oldCreator(slug, more = {}, { splits = undefined } = {}) {
  const wallet = testWallet();
  const row = { id: `c-${slug}`, walletAddress: wallet.address, slug, jarId: `@${slug}`, ...more };
  await novatip.add("Creator", row);
  app.splitter.seedJar({ jarId: row.jarId, owner: row.walletAddress, splits });
  let session;
  const signIn = async () => (session ??= await app.signIn(wallet));
  const call = async (method, path, body?) =>
    app.expectOk(method, path, { token: (await signIn()).token, body });
  return { ...row, wallet, signIn, call, get: (path) => call("GET", path) };
}

function oldTip(creator, id, more = {}) {
  const tip = { txHash: someHash(), ledger: 10, fromAddress: fan, amount: "100" };
  return { id, creatorId: creator?.id, ...tip, ...more };
}

/** Tips on the chain, and answers how Novatip would have stored it. */
function chainTip(creator, id, amount, more = {}) {
  const txHash = app.splitter.tip({ from: fan, jarId: creator.jarId, amount, message: "" });
  const ledger = app.chain.latestLedger + 1;
  return oldTip(creator, id, { txHash, ledger, amount: String(amount), ...more });
}

async function rescanFrom(ledger) {
  const cursor = `${String(BigInt(ledger) << 32n).padStart(19, "0")}-0000000000`;
  await app.stopIndexing();
  await app.db.updateTable("chainStreams").set({ cursor }).execute();
  await app.index();
}

it("resumes after Novatip's cursor, and signs with the old secret", async () => {
  const receiver = await startReceiver();
  const ada = await oldCreator("ada");
  const hook = { id: "w-ada", creatorId: ada.id, url: receiver.url, secret: SEALED_SECRET };
  await novatip.add("Webhook", hook);
  chainTip(ada, "passed over by Novatip", 1n);
  app.chain.closeLedger();
  await novatip.add("IndexerCursor", { lastLedger: app.chain.latestLedger });
  expect(await run()).toMatchObject({ creators: 1, differing: 0, jarsWereRead: true, notes: [] });

  chainTip(ada, "new", 7n);
  await app.index();
  await app.deliver();
  const [{ headers, body }, ...more] = receiver.requests;
  expect([JSON.parse(body).amountRaw, more]).toEqual(["7", []]);
  const signed = `${headers["x-novatip-timestamp"]}.${body}`;
  const signature = createHmac("sha256", SECRET).update(signed).digest("hex");
  expect(headers["x-novatip-signature"]).toBe(`sha256=${signature}`);
});

it("carries over profiles, tips, holds and notifications, and sends nothing", async () => {
  const partner = someWallet();
  const splits = [{ to: partner, bps: 3333 }];
  const contact = { email: "bea@example.com", emailVerifiedAt: "2026-01-05T10:00:00.000Z" };
  const bea = await oldCreator("bea", { ...contact, displayName: "Bea", splits });
  await novatip.query(`update "Creator" set "webhookEnabled" = false`);
  const hook = { id: "w-bea", url: "https://example.com/hook", enabled: false };
  await novatip.add("Webhook", { ...hook, creatorId: bea.id, secret: "plain-old-secret" });
  await novatip.add("ReleasedSlug", { slug: "bee", releasedAt: app.clock().toISOString() });
  const rude = oldTip(bea, "t-rude", { message: "rude", messageHidden: true, ledger: 11 });
  await novatip.add("Tip", oldTip(bea, "t-huge", { amount: String(10n ** 30n) }), rude);
  const payload = { from: fan, amount: "100", message: "rude", ledger: 11 };
  const [readAt, sentAt] = ["2026-03-09T08:00:00.000Z", "2026-03-03T08:00:00.000Z"];
  await novatip.add(
    "Notification",
    { id: "n1", creatorId: bea.id, payload },
    { id: "n2", creatorId: bea.id, payload: { ...payload, txHash: rude.txHash }, readAt, sentAt },
    { id: "n3", creatorId: bea.id, type: "WEBHOOK_FAILED", payload: { webhookId: "w-bea" } },
  );
  const deliveries = () => app.db.selectFrom("deliveries").selectAll().execute();
  const before = await deliveries();
  expect(await run()).toMatchObject({ tipCount: 2, amount: 10n ** 30n + 100n, differing: 0 });
  expect(await deliveries()).toEqual(before);

  expect((await bea.signIn()).id).toBe(bea.id);
  expect((await bea.call("PATCH", "/creators/me", {})).creator).toMatchObject({
    ...contact,
    displayName: "Bea",
    splits,
    emailEnabled: true,
    webhookEnabled: false,
    jar: { status: "verified" },
    createdAt: "2026-01-01T00:00:00.000Z",
  });
  expect((await bea.get("/webhooks")).webhooks).toMatchObject([hook]);
  expect((await app.expectOk("GET", "/creators/check/bee")).available).toBe(false);
  expect((await bea.get("/analytics/recent")).tips).toMatchObject([
    { id: "t-rude", message: "rude", messageHidden: true, ledgerAt: "2026-03-01T23:30:00.123Z" },
    { id: "t-huge" },
  ]);
  expect((await app.expectOk("GET", "/public/bea/recent")).tips[0].message).toBe("");
  expect(await bea.get("/analytics/collaborators")).toMatchObject({
    basis: { mode: "estimated", sources: { estimate: 2 } },
    collaborators: expect.arrayContaining([
      expect.objectContaining({ to: partner, totalEarnedRaw: String(3333n * 10n ** 26n + 33n) }),
    ]),
  });

  expect(await bea.get("/notifications")).toMatchObject({
    unreadCount: 2,
    notifications: [
      { type: "WEBHOOK_FAILED", read: false, payload: { url: hook.url } },
      { type: "TIP_RECEIVED", readAt, sentAt, payload: { ...payload, txHash: rude.txHash } },
      { type: "TIP_RECEIVED", read: false, sent: false, createdAt: "2026-03-02T00:00:00.000Z" },
    ],
  });
  expect((await bea.get("/notifications?unread=true")).notifications).toHaveLength(2);
});

it("reads the tables of Novatip's first version, over several batches", async () => {
  await novatip.reset(FIRST_SCHEMA);
  const cyd = await oldCreator("cyd");
  await novatip.query(`
    insert into "Tip" (id, "txHash", ledger, "fromAddress", amount, "creatorId")
    select 'many-' || n, md5(n::text), 20 + n / 3000, '${fan}', '2', '${cyd.id}'
    from generate_series(1, 7000) n`);
  expect(await run()).toMatchObject({ tipCount: 7000, amount: 14_000n, differing: 0 });
  expect(await cyd.get("/analytics/totals")).toMatchObject({ totalTips: 7000 });
});

it("names every row that is not valid today, and keeps what it can", async () => {
  const splits = [{ to: someWallet(), bps: 20_000 }];
  const odd = { splits, email: "two@at@example.com", avatarUrl: "javascript:1" };
  const dev = await oldCreator("docs", odd);
  await novatip.add("Creator", { id: "c-eve", walletAddress: fan, slug: "eve", jarId: "@eve" });
  await novatip.add("Tip", oldTip(dev, "t-good"), oldTip(dev, "t-bad", { amount: "2.50" }));
  const hook = { creatorId: dev.id, url: "https://example.com/", secret: SEALED_SECRET };
  await novatip.add(
    "Webhook",
    { ...hook, id: "w-ftp", url: "ftp://example.com/token-in-url" },
    { ...hook, id: "w-lost", secret: SEALED_SECRET.replace("N-f7", "AAAA") },
  );
  await novatip.add("Notification", { id: "n-bad", creatorId: dev.id, payload: {} });

  const { notes, differing } = await run();
  expect(notes).toEqual(
    [
      /^cursor: Novatip has none/,
      /^creator c-docs: keeps the slug "docs"/,
      /^creator c-docs: invalid splits .*20000/,
      /^creator c-docs: an avatar/,
      /^creator c-docs: an email address/,
      /^webhook w-ftp .*must use https/,
      /^webhook w-lost .*no key opens/,
      /^tip t-bad: was left out/,
      /^notification n-bad: was left out/,
      /^creator c-docs: totals differ: 2 tips and 100 stroops in Novatip, 1 and 100 here/,
      /^creator c-eve: its jar @eve is not on chain/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(differing).toBe(1);
  expect(notes.join()).not.toMatch(/token-in-url|two@at/);
  expect(await dev.get("/analytics/collaborators")).toMatchObject({ unallocatedRaw: "100" });
  expect((await dev.get("/webhooks")).webhooks).toMatchObject([
    { id: "w-lost", enabled: false },
    { id: "w-ftp", enabled: true },
  ]);
});

it("on another run takes what changed there, and keeps what changed here", async () => {
  const [fay, gus, hal] = [
    await oldCreator("fay"),
    await oldCreator("gus"),
    await oldCreator("hal"),
  ];
  const hook = { creatorId: fay.id, url: "https://example.com/", secret: SECRET };
  await novatip.add("Webhook", { ...hook, id: "w-deleted-here" }, { ...hook, id: "w-gone" });
  const waiting = oldTip(null, "t-waiting", { jarId: "@ivy" });
  await novatip.add("Tip", oldTip(gus, "t-gus"), oldTip(hal, "t-hal"), waiting);
  const payload = { from: fan, amount: "100" };
  await novatip.add("Notification", { id: "n-gus", creatorId: gus.id, payload });
  await run();
  const fingerprint = await fingerprinter(app.db);
  const first = await fingerprint();
  await run();
  expect(await fingerprint()).toEqual(first);

  await fay.call("PATCH", "/creators/me", { bio: "written here" });
  await fay.call("DELETE", "/webhooks/w-deleted-here");
  await hal.call("DELETE", "/creators/me");
  const ivy = await oldCreator("ivy");
  await novatip.add("Tip", oldTip(gus, "t-gus-2"));
  await novatip.query(`
    update "Creator" set bio = 'written there', "updatedAt" = '2026-06-01' where id = 'c-gus';
    update "Tip" set "messageHidden" = true where id = 't-gus';
    update "Tip" set "creatorId" = 'c-ivy' where id = 't-waiting';
    update "Notification" set "readAt" = '2026-06-01';
    delete from "Webhook" where id = 'w-gone'`);

  const { notes, differing } = await run();
  expect(differing).toBe(0);
  expect(notes).toContain("webhook w-gone: is gone from Novatip, and still here");
  expect(notes.join()).toContain("c-hal: was deleted here");
  expect((await app.request("GET", "/creators/hal")).status).toBe(404);
  expect((await fay.get("/creators/fay")).creator.bio).toBe("written here");
  expect((await fay.get("/webhooks")).webhooks).toMatchObject([{ id: "w-gone" }]);
  expect((await gus.get("/creators/gus")).creator.bio).toBe("written there");
  expect((await gus.get("/analytics/recent")).tips).toMatchObject([
    { id: "t-gus-2" },
    { id: "t-gus", messageHidden: true },
  ]);
  expect(await gus.get("/notifications")).toMatchObject({
    unreadCount: 0,
    notifications: [{ read: true }],
  });
  expect((await ivy.get("/analytics/totals")).totalTips).toBe(1);
});

it("joins an account that signed in here first, and takes nobody's slug", async () => {
  const jon = await oldCreator("jon");
  await jon.signIn();
  const rival = await app.creator("kim");
  await oldCreator("kim", { jarId: "@kim-of-old" });
  await novatip.add("Tip", oldTip(jon, "t-jon"));

  const { notes, differing } = await run();
  expect(differing).toBe(0);
  expect(notes.join()).toMatch(/c-jon: joined .*c-kim: "kim" is another wallet's here/);
  expect((await jon.get("/auth/me")).user.slug).toBe("jon");
  expect((await jon.get("/analytics/totals")).totalTips).toBe(1);
  expect((await app.expectOk("GET", "/creators/kim")).creator.id).toBe(rival.id);
});

it("counts and announces no imported tip again in a rescan", async () => {
  const payee = someWallet();
  const lea = await oldCreator("lea", {}, { splits: [{ to: payee, bps: 10_000 }] });
  const max = await oldCreator("max");
  const ledger = app.chain.latestLedger + 1;
  const synthetic = `@lea:${ledger}:${fan}`;
  const tips = [
    chainTip(lea, "t-plain", 10n),
    chainTip(lea, "t-synthetic", 200n, { txHash: synthetic }),
  ];
  // Novatip kept one tip a hash, so it lost this twin and two of the batch.
  chainTip(lea, "twin", 200n);
  const batch = [max, lea, lea].map(({ jarId }) => ({ jarId, amount: 3000n, message: "" }));
  const txHash = app.splitter.tipMany(fan, batch);
  await novatip.add("Tip", ...tips, oldTip(lea, "t-batch", { txHash, ledger, amount: "3000" }));
  app.chain.closeLedger();
  expect(await run()).toMatchObject({ tipCount: 3, differing: 0 });

  for (let rescans = 0; rescans < 2; rescans++) {
    await rescanFrom(ledger);
    expect(await lea.get("/analytics/collaborators")).toMatchObject({
      tipCount: 5,
      basis: { mode: "as-paid" },
      collaborators: [{ to: payee, totalEarnedRaw: "6410" }],
    });
    const { notifications } = await lea.get("/notifications");
    expect(notifications.map(({ payload }) => payload.amount)).toEqual(["3000", "200"]);
    expect((await max.get("/analytics/totals")).totalTips).toBe(1);
    expect(await run()).toMatchObject({ tipCount: 3, differing: 0 });
  }
  const recent = (await lea.get("/analytics/recent")).tips;
  expect(recent.find(({ id }) => id === "t-synthetic").txHash).toMatch(/^[0-9a-f]{64}$/);
});

it("does not copy a tip that both services indexed while they ran side by side", async () => {
  const ned = await oldCreator("ned");
  await run();
  const both = chainTip(ned, "t-both", 5n, { jarId: ned.jarId });
  chainTip(ned, "only here", 60n);
  await app.index();
  await novatip.add("Tip", both);
  const payload = { from: fan, amount: "5", txHash: both.txHash };
  await novatip.add("Notification", { id: "n-both", creatorId: ned.id, payload });

  expect(await run()).toMatchObject({ tipCount: 1, amount: 5n, differing: 0 });
  expect((await ned.get("/analytics/totals")).totalAmountRaw).toBe("65");
  expect((await ned.get("/notifications")).unreadCount).toBe(2);
});

it("gives a creator the tips that were indexed here before the import", async () => {
  const pia = await oldCreator("pia");
  const both = chainTip(pia, "t-early", 5n, { jarId: pia.jarId, messageHidden: true });
  chainTip(pia, "only here", 60n);
  await app.index();
  await novatip.add("Tip", both);

  expect(await run()).toMatchObject({ tipCount: 1, amount: 5n, differing: 0 });
  expect((await pia.get("/analytics/recent")).tips).toMatchObject([
    { amount: "60", messageHidden: false },
    { amount: "5", messageHidden: true },
  ]);
});

it("lets a placeholder claim, whatever suffix its jar id has", async () => {
  const old = await oldCreator("user_0a1b2c3d", { jarId: "@user_99887766" });
  await run();
  const { creator } = await old.call("POST", "/creators/claim", { slug: "at-last" });
  expect(creator).toMatchObject({ slug: "at-last", jarId: "@at-last" });
});

it("frees the placeholders that release 0.1.0 imported as claimed, and no creator", async () => {
  const stuck = await oldCreator("user_1a1b2c3d", { jarId: "@user_88776655" });
  const real = await oldCreator("real");
  await run();
  await sql`update creators set claimed_at = created_at where id = ${stuck.id}`.execute(app.db);
  await sql`
    delete from ledgerbell_migrations where name = 'imported placeholders can claim'`.execute(
    app.db,
  );
  await migrate(app.db, migrations);
  expect((await stuck.get("/creators/me")).creator.claimedAt).toBeNull();
  expect((await real.get("/creators/me")).creator.claimedAt).not.toBeNull();
});

it("says whose mail stops because Novatip never verified their address", async () => {
  await oldCreator("unverified", { email: "una@example.com" });
  await oldCreator("verified", { email: "v@example.com", emailVerifiedAt: "2026-01-05T10:00:00Z" });
  expect((await run()).notes.filter((note) => note.includes("mail"))).toEqual([
    expect.stringMatching(/^creator c-unverified: gets no mail until it confirms/),
  ]);
});

it("agrees with Novatip's totals after a rescan has found that a tipper kept a share", async () => {
  const splits = [fan, someWallet()].map((to) => ({ to, bps: 5000 }));
  const duo = await oldCreator("duo", {}, { splits });
  const tip = chainTip(duo, "t-own", 100n);
  await novatip.add("Tip", tip);
  app.chain.closeLedger();
  await novatip.add("IndexerCursor", { lastLedger: app.chain.latestLedger });
  await run();
  await rescanFrom(tip.ledger);
  expect(await duo.get("/analytics/totals")).toMatchObject({ totalTips: 1, totalAmountRaw: "50" });
  expect(await run()).toMatchObject({ amount: 100n, differing: 0 });
});

it("leaves a tip with its creator when a rescan finds that the jar was sold after it", async () => {
  const { splitter, newEvents, index } = pagedIndexer(app, { generation: "B" });
  const quin = await oldCreator("quin");
  splitter.seedJar({ jarId: quin.jarId, owner: quin.walletAddress });
  splitter.tip({ from: fan, jarId: quin.jarId, amount: 100n });
  splitter.transferJar(quin.jarId, someWallet());
  const events = await newEvents();
  const [{ txHash, ledger }] = events;
  await novatip.add("Tip", oldTip(quin, "t-quin", { txHash, ledger }));
  await run();

  await index(events, 1);
  expect((await quin.get("/analytics/recent")).tips).toMatchObject([{ id: "t-quin" }]);
});

it("refuses while a server follows the chain", async () => {
  await app.index();
  await expect(importInto({ ...app, stopIndexing() {} }, novatip)).rejects.toThrow(
    "Stop every server",
  );
});

it("refuses another run after a switch of contract", async () => {
  await novatip.add("Tip", oldTip(await oldCreator("oli"), "t-oli"));
  await run();
  await app.db.transaction().execute((tx) => retireBooks(tx, "the old one", app.clock()));
  await expect(run()).rejects.toThrow("The contract was switched");
});
