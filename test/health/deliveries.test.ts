import { beforeEach, describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { ADMIN_TOKEN, announce, answering } from "../admin/world.ts";
import { resendError } from "../support/providers.ts";
import { startReceiver } from "../support/receiver.ts";
import { alertsRig } from "../tips/alerts-rig.ts";
import { shown, WATCHED } from "./shown.ts";

const rig = alertsRig({ ...WATCHED, DELIVERY_RETRY_SCHEDULE: "10m,1h,6h" });
let app, resend;
beforeEach(async () => {
  ({ app } = rig);
  ({ resend } = rig.providers);
  await app.db.deleteFrom("deliveries").execute();
});

const asOperator = (method, path, body?) =>
  app.expectOk(method, `/api/admin${path}`, { root: true, token: ADMIN_TOKEN, body });
const channels = () => app.expectOk("GET", "/health/channels");

async function after(time) {
  app.clock.advance(time);
  await app.deliver();
}

async function failingWebhook(slug, events) {
  const creator = await app.creator(slug);
  const receiver = await startReceiver(answering(503, `${slug}'s shop is Asleep`));
  await app.addWebhook(creator, receiver.url);
  await announce(app, creator, events);
  await app.deliver();
  return { creator, receiver };
}

describe("mail", () => {
  const ERROR = resendError(500, "application_error", "Something went wrong");

  it("is red while its provider answers 500, and green when it is back", async () => {
    const maker = await rig.creator("email");
    resend.fail(ERROR);
    await maker.tip();
    await app.deliver();
    expect(await shown(app, "email")).toMatch(/^warning: .*after (an )?error/);

    await after(15 * MINUTE);
    await after(2 * HOUR);
    expect(await shown(app, "email")).toMatch(/^fault: The provider is failing/);
    const health = await channels();
    expect(health).toMatchObject({ status: "degraded", channels: [{}, { status: "failing" }, {}] });
    expect(JSON.stringify(health)).not.toContain(maker.email);

    resend.recover();
    await after(7 * HOUR);
    expect(await shown(app, "email")).toMatch(/^ok/);
    expect((await channels()).status).toBe("ok");
  });

  it("only warns of a message that keeps failing while others go through", async () => {
    const [unlucky, lucky] = [await rig.creator("email"), await rig.creator("email")];
    resend.fail(ERROR);
    await unlucky.tip();
    await app.deliver();
    await after(15 * MINUTE);
    resend.recover();
    await lucky.tip();
    await app.deliver();
    app.clock.advance(30 * MINUTE);
    expect(await shown(app, "email")).toMatch(/^warning/);
  });
});

describe("webhooks", () => {
  it("that wait after errors are a warning, and so for a day are those that failed", async () => {
    await failingWebhook("wanda", 58);
    expect(await shown(app, "webhook")).toMatch(/^warning: 58 webhooks to 1 destination wait/);
    expect((await channels()).channels[0].warning).toContain("58 webhooks");
    for (let tries = 0; tries < 3; tries++) await after(7 * HOUR);
    expect(await shown(app, "webhook")).toMatch(/^warning: 58 webhooks failed for good/);
    await after(DAY);
    expect(await shown(app, "webhook")).toMatch(/^ok/);
  });

  it("that nobody sends are a fault", async () => {
    const creator = await app.creator("late");
    await app.addWebhook(creator, (await startReceiver()).url);
    await announce(app, creator);
    app.clock.advance(10 * MINUTE);
    expect(await shown(app, "webhook")).toMatch(/^fault: Sending is late.*10 minutes/);
  });

  it("are found by name, error or id, and a requeue of those found tells how it ended", async () => {
    const ada = await failingWebhook("ada", 2);
    await failingWebhook("grace", 1);
    const find = async (search, status = "pending") =>
      (await asOperator("GET", `/deliveries?${new URLSearchParams({ status, search })}`))
        .deliveries;
    const names = async (search) => (await find(search)).map(({ recipientName }) => recipientName);

    expect(await names(" @Ada ")).toEqual(["@ada", "@ada"]);
    expect(await names(ada.creator.wallet.address)).toEqual(["@ada", "@ada"]);
    expect(await names("GRACE'S shop")).toEqual(["@grace"]);
    expect(await names("%")).toEqual([]);
    const [{ id, eventId, lastError }] = await find("grace");
    expect(lastError).toBe("503 grace's shop is Asleep");
    expect([await names(id), await names(eventId)]).toEqual([["@grace"], ["@grace"]]);

    for (let tries = 0; tries < 3; tries++) await after(7 * HOUR);
    const requeue = { operator: "Lin", search: "@ada" };
    expect(await asOperator("POST", "/deliveries/requeue", requeue)).toEqual({ requeued: 2 });
    const outcomes = async () => (await asOperator("GET", "/requeues")).requeues[0].outcomes;
    expect(await outcomes()).toEqual({ pending: 2, delivered: 0, failed: 0 });
    ada.receiver.respond = answering(200);
    await app.deliver();
    expect(await outcomes()).toEqual({ pending: 0, delivered: 2, failed: 0 });
  });
});
