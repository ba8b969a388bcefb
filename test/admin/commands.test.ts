import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startApp } from "../support/app.ts";
import { scratchFolder } from "../support/database.ts";
import { runCommand } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { ADMIN_TOKEN, announce, answering, exhaust } from "./world.ts";

const timeout = 120_000;
const ENCRYPTION_KEY = "ab".repeat(32);

async function appWithTwoFailures() {
  const app = await startApp({ ADMIN_TOKEN, ENCRYPTION_KEY, DELIVERY_RETRY_SCHEDULE: "1m" });
  const receiver = await startReceiver(answering(500, "\u001b[2Jbroken\nbadly"));
  const creator = await app.signIn();
  await app.addWebhook(creator, receiver.url);
  // The commands go by the real time, so the failures must not lie in its future.
  app.clock.advance(-10 * 60_000);
  await announce(app, creator, 2);
  await exhaust(app);
  app.clock.advance(8 * 60_000);
  const run = (line: string, more = {}) =>
    runCommand(line.split(" "), { ...app.environment, ...more }).ended;
  return { app, receiver, run };
}

it("inspects, requeues and rotates while the server runs", { timeout }, async () => {
  const { app, receiver, run } = await appWithTwoFailures();
  onTestFinished(() => app.close());
  await app.start();
  receiver.respond = answering(200);

  const [summary, list, rotation] = await Promise.all([
    run("deliveries summary --json"),
    run("deliveries list --status failed --limit 1"),
    run("keys rotate"),
  ]);
  expect([summary.code, JSON.parse(summary.output).failed]).toEqual([3, 2]);
  expect(list.output).toMatch(/max_attempts_exhausted +500 +\[2Jbroken badly\n.*--cursor \d/);
  expect(rotation).toEqual({ code: 0, output: expect.stringMatching(/endpoints.secret +1 +0 +0/) });

  const [id] = /^\d+-\d+/m.exec(list.output);
  expect(await run(`deliveries requeue ${id} --operator ada`)).toEqual({
    code: 0,
    output: "Requeued 1 delivery.\n",
  });
  await receiver.waitFor(5);
  const [again, audit] = await Promise.all([
    run(`deliveries requeue ${id} --operator ada`),
    run("deliveries audit"),
  ]);
  expect(again.code).toBe(2);
  expect(audit.output).toMatch(new RegExp(`operator +ada +1 +${id}`));
});

it("works with no server, and gives ADMIN_TOKEN to nothing on its port", { timeout }, async () => {
  const { app, run } = await appWithTwoFailures();
  await app.close();
  const stranger = await startReceiver();
  const crashed = JSON.stringify({ origin: stranger.url, token: "of-a-dead-process" });
  await writeFile(join(app.environment.DATA_DIR, "server.json"), crashed);
  const onItsPort = { PORT: new URL(stranger.url).port, API_BASE_URL: stranger.url };

  const bulk = "deliveries requeue --reason max_attempts_exhausted --operator ada --json";
  const { code, output } = await run(bulk, onItsPort);
  expect([code, JSON.parse(output)]).toEqual([0, { requeued: 2 }]);
  expect(await run("deliveries summary")).toEqual({
    code: 0,
    output: expect.stringMatching(/^pending +2\n/),
  });
  expect(JSON.stringify(stranger.requests)).not.toContain(ADMIN_TOKEN);
});

it.each([
  ["deliveries requeue 1-1", "--operator"],
  ["deliveries requeue --operator ada", "Give either"],
  ["deliveries summary", "There is no database in"],
])("exits with 1 for `%s`", { timeout }, async (line, cause) => {
  const ended = await runCommand(line.split(" "), { DATA_DIR: await scratchFolder() }).ended;
  expect(ended).toEqual({ code: 1, output: expect.stringContaining(cause) });
});
