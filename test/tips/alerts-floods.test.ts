import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../src/platform/clock.ts";
import { twilioError } from "../support/providers.ts";
import { startReceiver } from "../support/receiver.ts";
import { alertsRig } from "./alerts-rig.ts";

const rig = alertsRig();
const DOLLAR = 10_000_000n;

const bodies = (maker) => maker.texts().map(({ body }) => body);

async function after(milliseconds: number) {
  rig.app.clock.advance(milliseconds);
  await rig.settle();
}

describe("a flood of tips", () => {
  it("of dust delays no real tip behind it, and is billed as a few texts", async () => {
    const maker = await rig.creator("email", "sms");
    await maker.tip(1100, { amount: 1n });
    await maker.tip(1, { amount: 500n * DOLLAR });
    await maker.tip(5, { amount: 1n });
    await rig.settle();
    expect(bodies(maker)).toHaveLength(3);
    expect(bodies(maker)[2]).toContain("you received $500.00 USDC");
    expect(maker.mails().at(-1).subject).toContain("$500.00");

    await after(HOUR);
    await after(HOUR);
    expect(bodies(maker).slice(3)).toEqual([
      "Ledgerbell: you received 1,103 tips, $0.0001103 USDC in all.",
    ]);
    expect(maker.mails()).toHaveLength(4);
  });

  it("gathers into one text, and a digest names its largest tip however far back", async () => {
    const maker = await rig.creator("email", "sms");
    await maker.tip(10);
    await maker.tip(1, { amount: 1500n * DOLLAR });
    await maker.tip(25);
    await rig.settle();
    await after(HOUR);
    expect(bodies(maker).slice(10)).toEqual([
      "Ledgerbell: you received 26 tips, $1,525.00 USDC in all. The largest was $1,500.00.",
    ]);
    expect(maker.mails().at(-1).text).toMatch(/The largest was \$1,500\.00, from G/);
  });

  it("does not hold up the news of a paused webhook, which has a cap of its own", async () => {
    const maker = await rig.creator("sms");
    await maker.tip(10);
    await rig.settle();
    const receiver = await startReceiver((_request, response) => response.writeHead(410).end());
    const { id } = await rig.app.addWebhook(maker, receiver.url);
    for (let pauses = 0; pauses < 12; pauses++) {
      await maker.call("PATCH", `/webhooks/${id}`, { enabled: true });
      await maker.tip();
      await rig.settle();
    }
    expect(bodies(maker).filter((body) => body.includes("paused"))).toHaveLength(10);
  });
});

describe("a crowd of new wallets", () => {
  it.each([
    ["codes", "texts", (n) => ({ phone: `+1415556${String(n).padStart(4, "0")}` })],
    ["confirmation mails", "mails", (n) => ({ email: `stranger${n}@mail.example` })],
  ])("gets a quarter of the day's %s, and leaves creators the rest", async (_, sent, contact) => {
    const answers = [];
    for (let wallets = 0; wallets < 11; wallets++) {
      const { token } = await rig.app.signIn();
      for (let asks = 0; asks < 5; asks++) {
        const body = contact(answers.length);
        answers.push(await rig.app.request("PATCH", "/creators/me", { token, body }));
      }
    }
    expect(rig.providers[sent]).toHaveLength(50);
    expect(answers.at(-1).status).toBe(429);
    expect(answers.at(-1).body.error.message).toMatch(/new accounts.* Try again in 12 hours\.$/);

    const maker = await rig.creator();
    expect((await maker.call("PATCH", "/creators/me", contact(999))).status).toBe(200);
  });

  it("cannot keep a creator from their own number, by asking or by guessing", async () => {
    const maker = await rig.creator();
    const { token } = await rig.app.signIn();
    for (let tries = 0; tries < 6; tries++) {
      await rig.app.request("PATCH", "/creators/me", { token, body: { phone: maker.phone } });
      await rig.app.request("POST", "/creators/phone/verify", { token, body: { code: "000000" } });
    }
    expect((await maker.call("PATCH", "/creators/me", { phone: maker.phone })).status).toBe(200);
    const code = bodies(maker).at(-1).slice(0, 6);
    expect((await maker.call("POST", "/creators/phone/verify", { code })).status).toBe(200);
  });
});

it("keeps texts while our sender is not the account's, and sends them once it is", async () => {
  const maker = await rig.creator("sms");
  rig.providers.twilio.fail(twilioError(400, 21660, "Mismatch between 'From' and the account"));
  await maker.tip();
  await rig.settle();
  await after(30 * HOUR);
  rig.providers.twilio.recover();
  await after(2 * MINUTE);
  expect(bodies(maker)).toHaveLength(1);
});
