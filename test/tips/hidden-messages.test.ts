import { beforeAll, expect, it } from "vitest";
import { openSocket } from "../support/socket.ts";
import { startReceiver } from "../support/receiver.ts";
import { alertsRig } from "./alerts-rig.ts";

const RUDE = "a rude remark";

const rig = alertsRig({ WS_MAX_CONNECTIONS_PER_IP: "50" });
let url;
beforeAll(async () => {
  url = await rig.app.server.listen({ host: "127.0.0.1", port: 0 });
});

async function rudeTip(creator) {
  await creator.tip(1, { message: RUDE });
  const [{ id, txHash }] = (await creator.call("GET", "/analytics/recent")).body.tips;
  async function hide(hidden = true) {
    await creator.call("PATCH", `/creators/tips/${id}/message`, { hidden });
    for (const feed of rig.app.jobs("websocket feed")) await feed.runOnce();
  }
  return { id, txHash, hide };
}

/** The public feed and the creator's own. */
async function bothFeeds({ slug, wallet, token }, after?: string) {
  const sockets = [await openSocket(url), await openSocket(url, { token })];
  await sockets[0].subscribe({ slug, after });
  await sockets[1].subscribe({ address: wallet.address, after });
  return sockets;
}

it("tells both feeds once when a message is hidden, and when it is shown again", async () => {
  const creator = await rig.creator();
  const { id, txHash, hide } = await rudeTip(creator);
  const sockets = await bothFeeds(creator);
  await hide();
  await hide();
  await hide(false);

  const frame = { eventId: expect.any(String), type: "tip.moderated", tipId: id, txHash };
  for (const socket of sockets) {
    expect(await socket.events(2)).toEqual([
      { ...frame, messageHidden: true, message: "" },
      { ...frame, messageHidden: false, message: RUDE },
    ]);
  }
  const { tips } = await rig.app.expectOk("GET", `/public/${creator.slug}/recent`);
  expect(tips).toMatchObject([{ id, message: RUDE }]);
});

it("replays the withdrawal and never the words, however often the creator wavered", async () => {
  const creator = await rig.creator();
  const { id: after } = await rudeTip(creator);
  const { id, hide } = await rudeTip(creator);
  for (const hidden of [true, false, true]) await hide(hidden);

  for (const socket of await bothFeeds(creator, after)) {
    const events = await socket.events(4);
    expect(events.at(-1)).toMatchObject({ tipId: id, messageHidden: true });
    expect(JSON.stringify(events)).not.toContain(RUDE);
  }
});

it.each([
  { steps: [true], isSent: false },
  { steps: [true, false], isSent: true },
])("sends what was still queued as the message now stands: %j", async ({ steps, isSent }) => {
  const creator = await rig.creator("email");
  const receiver = await startReceiver();
  for (const format of ["json", "discord"]) {
    await creator.call("POST", "/webhooks", { url: `${receiver.url}/${format}`, format });
  }
  const { hide } = await rudeTip(creator);
  for (const hidden of steps) await hide(hidden);
  await rig.settle();

  const sent = [...receiver.requests.map(({ body }) => body), creator.mails()[0].text];
  expect(sent.map((text) => text.includes(RUDE))).toEqual([isSent, isSent, isSent]);
});

it("still shows the creator the words in their notifications, and adds none", async () => {
  const creator = await rig.creator();
  await (await rudeTip(creator)).hide();
  expect((await creator.call("GET", "/notifications")).body).toMatchObject({
    notifications: [{ payload: { message: RUDE, messageHidden: true } }],
    unreadCount: 1,
  });
});
