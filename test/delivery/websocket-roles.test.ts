import { expect, it, onTestFinished } from "vitest";
import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { publish } from "../../src/delivery/events.ts";
import { httpClient } from "../support/api-client.ts";
import { startWorld } from "../support/app.ts";
import { memoryLog } from "../support/log.ts";
import { openSocket } from "../support/socket.ts";

async function startAs(role) {
  const { environment, clock, rpc } = await startWorld();
  const settings = readSettings(environment);
  const app = await createApp({ settings, clock, log: memoryLog().log }, role);
  onTestFinished(() => app.close().then(rpc.close));
  return { ...app.engine, url: await app.start() };
}

it("sends events from an api process", async () => {
  const { url, db, clock } = await startAs("api");
  const { token, wallet, id: recipient } = await httpClient(url).signIn();
  const client = await openSocket(url, { token });
  await client.subscribe({ address: wallet.address });

  const event = { id: "notice", type: "endpoint.failed", recipient, payload: "{}" };
  await publish(db, "tips", [event], clock());
  expect(await client.events(1)).toEqual([{ eventId: "notice", type: "endpoint.failed" }]);
});

it("has no /ws on a worker", async () => {
  const { url } = await startAs("worker");
  await expect(openSocket(url)).rejects.toMatchObject({ status: 404 });
});
