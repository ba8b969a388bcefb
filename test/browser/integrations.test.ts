import { PNG } from "pngjs";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { testWallet } from "../support/wallet.ts";
import { startSite } from "./site.ts";

let site;
beforeAll(async () => {
  site = await startSite({ settings: { DELIVERY_RETRY_SCHEDULE: "10m", JWT_EXPIRES_IN: "1y" } });
});
afterAll(() => site.close());

/** Resolves once the server has stored the tips. */
async function tip({ jarId, slug }, ...tips) {
  const from = testWallet().address;
  const hashes = tips.map(([dollars, message]) =>
    site.splitter.tip({ from, jarId, amount: BigInt(dollars * 1e7), message }),
  );
  site.chain.closeLedger();
  const newest = async () => (await site.expectOk("GET", `/public/${slug}/recent`)).tips[0]?.txHash;
  await expect.poll(newest).toBe(hashes.at(-1));
}

async function takeSecret(page) {
  const secret = await page.getByRole("group", { name: "Secret" }).locator("code").textContent();
  await page.press("Done");
  return secret;
}

const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

it("adds a billing webhook and an API key, and rotates with an overlap", async () => {
  const receiver = await startReceiver();
  const page = await site.open("/dashboard/keys", { as: await site.person("shop") });
  await page.press("Create a key");
  await page.keyboard.type("My shop");
  await page.keyboard.press("Enter");
  const key = await takeSecret(page);
  await page.shows(`lbk_…${key.slice(-4)}`);
  await page.audit("keys");

  await page.getByRole("link", { name: "Webhooks" }).click();
  await page.press("Add a webhook");
  await page.getByRole("radio", { name: "Billing" }).check();
  await page.getByLabel("URL").fill(`${receiver.url}/billing`);
  await page.audit("add-webhook");
  await page.press("Add");
  const old = await takeSecret(page);
  await page.shows("All events");
  await page.press("Rotate secret");
  await page.getByLabel("The old secret stops").selectOption("In an hour");
  await page.press("Rotate");
  const fresh = await takeSecret(page);
  await page.shows("Old secret ends");

  const order = { root: true, token: key, body: { amountRaw: "50000000" } };
  await site.expectOk("POST", "/v1/mandates", order);
  const [request] = await receiver.waitFor(1);
  for (const secret of [old, fresh]) expect(verify(secret, request).type).toBe("mandate.created");
  await page.press("View");
  await page.shows('"type": "mandate.created"');
  await page.press("Resend");
  await receiver.waitFor(2);
  await page.keyboard.press("Escape");
  await page.press("Send a test");
  await page.shows("The test arrived");
  await page.press("Pause");
  await page.shows("You paused this webhook.");
  await page.press("Delete");
  await page.press("Delete webhook");
  await page.shows("No webhooks yet");

  await page.getByRole("link", { name: "API keys" }).click();
  await page.press("Revoke");
  await page.press("Revoke key");
  await page.shows("No keys yet");
  expect((await site.request("POST", "/v1/mandates", order)).status).toBe(401);
});

it("adds a Discord webhook, and keeps its token off the screen", async () => {
  const receiver = await startReceiver();
  const page = await site.open("/dashboard/webhooks", { as: await site.person("quiet") });
  await page.press("Add a webhook");
  await page.getByRole("radio", { name: "Discord" }).check();
  await page.getByLabel("URL").fill(`${receiver.url}/api/webhooks/123/made-up-token`);
  await page.press("Add");
  await page.shows("Tips, to Discord");
  await page.press("Send a test");
  expect(JSON.parse((await receiver.waitFor(1))[0].body)).toHaveProperty("allowed_mentions");
  await page.getByRole("link", { name: "All webhooks" }).click();
  await page.getByRole("link", { name: "/api/webhooks/123/…" }).waitFor();
  expect(await page.content()).not.toContain("made-up-token");
  await page.audit("webhooks");
});

it("follows a tip's webhook from its failure to its resending", async () => {
  const receiver = await startReceiver((_, response) => response.writeHead(503).end("Back soon"));
  const ada = await site.person("ada");
  const page = await site.open("/dashboard/webhooks", { as: ada, refusals: [400] });
  await page.press("Add a webhook");
  await page.getByLabel("URL").fill("my server");
  await page.press("Add");
  await page.getByRole("alert").waitFor();
  await page.getByLabel("URL").fill(`${receiver.url}/tips`);
  await page.press("Add");
  const first = await takeSecret(page);
  await page.press("Rotate secret");
  await page.press("Rotate");
  const secret = await takeSecret(page);

  await tip(ada, [5, "Encore"]);
  const [request] = await receiver.waitFor(1);
  expect(verify(secret, request).message).toBe("Encore");
  expect(() => verify(first, request)).toThrow();
  await page.shows("Next retry in");
  await page.press("View");
  await page.shows('"message": "Encore"');
  await page.shows("Back soon");
  await page.audit("delivery");
  await page.press("Resend");
  await receiver.waitFor(2);
  await page.press("Close");
  await page.getByRole("row", { name: "Next retry" }).nth(1).waitFor();
  site.clock.advance(20 * MINUTE);
  await page.shows("Failed: no retries left");

  receiver.respond = (_, response) => response.end("ok");
  await page.press("Resend all failed");
  await page.press("Resend them");
  await page.shows("Sending 1 event again.");
  await page.shows("200 OK");
  await page.press("Send a test");
  await page.shows("The test arrived");
  await page.audit("webhook");

  receiver.respond = (_, response) => response.writeHead(410).end();
  await tip(ada, [5, "Again"]);
  await page.getByRole("link", { name: "Notifications" }).click();
  await page.shows("A webhook failed");
  await page.getByText("We paused a webhook").locator("..").getByRole("link").click();
  await page.shows("because it answered 410 Gone");
  receiver.respond = (_, response) => response.end("ok");
  await page.press("Resume");
  await page.shows("Active");
});

it("offers no email or SMS on a server without them, and leaves their preferences alone", async () => {
  const as = await site.person("plain");
  const page = await site.open("/dashboard/settings/notifications", { as });
  await page.shows("This server is not set up to send email.");
  await page.getByLabel("Webhook", { exact: true }).uncheck();
  expect(
    await page
      .getByLabel(/email|SMS|phone/i)
      .and(page.locator("input, select"))
      .count(),
  ).toBe(0);
  await page.audit("preferences-plain");
  await page.press("Save preferences");
  await page.shows("Saved");
  const { preferences } = await site.expectOk("GET", "/notifications/preferences", {
    token: as.token,
  });
  expect(preferences).toMatchObject({ webhookEnabled: false, emailEnabled: true });
});

it("builds the link of a transparent overlay, and sends it a test alert", async () => {
  const nora = await site.person("nora");
  const builder = await site.open("/dashboard/overlay", { as: nora });
  await builder.getByLabel("Minimum amount").fill("2,50");
  await builder.getByLabel("Blocked words").fill("spam, buy now");
  await builder.getByLabel("Show each for").selectOption("20");
  await builder.press("Play it here");
  await builder.getByRole("log").getByText("Love the stream!").waitFor();

  const link = await builder
    .getByRole("group", { name: "Overlay link" })
    .locator("code")
    .innerText();
  expect(link).toBe(`${site.url}/overlay/nora?min=2.50&block=spam%2Cbuy+now&seconds=20`);
  const page = await site.open(link);
  await builder.audit("overlay-builder");
  await builder.press("Send a test alert");
  await page.shows("This is a test alert.");
  expect(
    (await site.expectOk("GET", "/notifications", { token: nora.token })).notifications,
  ).toEqual([]);
  await page.audit("overlay");
  await page.emulateMedia({ colorScheme: "dark" });
  const { data } = PNG.sync.read(await page.screenshot({ omitBackground: true }));
  expect(data.at(-1), "the last pixel's opacity").toBe(0);
});

it("plays each tip once and in order, whenever the connection drops", async () => {
  const streamer = await site.person("streamer");
  await tip(streamer, [9, "Before the stream"]);
  site.chain.passTime(MINUTE);
  const [played, sockets] = [[], []];
  let isDown = true;
  async function before(page) {
    await page.exposeFunction("played", (text) => played.push(text.replace(/.* tipped /, "")));
    await page.routeWebSocket("**/ws", (socket) => {
      sockets.push(socket);
      return isDown ? socket.close() : socket.connectToServer();
    });
  }
  const page = await site.open("/overlay/streamer?min=2&block=spam&seconds=1", { before });
  await page.getByRole("log").evaluate((stage) => {
    const note = () => stage.textContent && window.played(stage.textContent);
    new MutationObserver(note).observe(stage, { childList: true });
  });

  // With no event to resume from, these can only come from the public list.
  await tip(streamer, [2, "One"], [1.99, "Too small"], [3, "SPAM!"]);
  isDown = false;
  await expect.poll(() => played).toHaveLength(2);
  await tip(streamer, [4, "<b>Live</b>"]);
  await expect.poll(() => played).toHaveLength(3);

  isDown = true;
  await sockets.at(-1).close();
  await tip(streamer, [5, "Twin"], [5, "Twin"], [6, "Last"]);
  isDown = false;
  await expect
    .poll(() => played)
    .toEqual(["$2.00One", "$3.00", "$4.00<b>Live</b>", "$5.00Twin", "$5.00Twin", "$6.00Last"]);
});

it("plays a tip that comes while the overlay is still loading", async () => {
  const early = await site.person("early");
  const tipFirst = (route) => tip(early, [5, "First!"]).then(() => route.continue());
  const before = (page) => page.route("**/assets/*.js", tipFirst, { times: 1 });
  const page = await site.open("/overlay/early", { before });
  await page.shows("First!");
});

it("says so when an overlay's link names nobody", async () => {
  const page = await site.open("/overlay/nobody", { refusals: [404] });
  await page.shows("No creator is called nobody.");
});
