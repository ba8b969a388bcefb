import { Webhook } from "standardwebhooks";
import { describe, expect, it, onTestFinished } from "vitest";
import { readSettings } from "../../src/app/settings.ts";
import { batchOf } from "../../src/delivery/channel.ts";
import { webhookChannel } from "../../src/delivery/channels/webhook/channel.ts";
import { webhookHeaders } from "../../src/delivery/channels/webhook/fields.ts";
import { formatOfUrl } from "../../src/delivery/channels/webhook/formats.ts";
import { generateSecret } from "../../src/delivery/channels/webhook/signature.ts";
import { HOSTILE } from "../support/hostile.ts";
import { startReceiver } from "../support/receiver.ts";
import { startSlack } from "../support/slack.ts";

const secret = generateSecret();

/** Sends one message of a product whose events are their own notices. */
function send(address, more = {}) {
  const product = {
    headers: () => ({ "user-agent": "Product", "x-product": "1" }),
    templates: { said: (notice) => notice },
  };
  const channel = webhookChannel(readSettings({ WEBHOOK_ALLOW_PRIVATE_HOSTS: "true" }), {
    product,
  });
  onTestFinished(() => channel.close());
  const message = { product: "product", eventId: "e1", eventType: "said", payload: "{}", secret };
  return channel.send({ ...message, address, format: null, ...more }, new Date());
}

describe("an endpoint's headers", () => {
  it("are sent, in place of our user agent and of the URL's credentials", async () => {
    const { url, requests } = await startReceiver();
    const typed = { " Authorization ": " Bearer abc ", "User-Agent": "Mine", "X-Team": "a b" };
    await send(url.replace("//", "//ann:pw@"), { headers: webhookHeaders.parse(typed) });
    const [{ headers, body }] = requests;
    expect(headers).toMatchObject({ authorization: "Bearer abc", "user-agent": "Mine" });
    expect(headers).toMatchObject({ "x-team": "a b", "x-product": "1" });
    expect(new Webhook(secret).verify(body, headers)).toEqual({});
  });

  const many = Object.fromEntries(Array.from({ length: 21 }, (_, n) => [`x-${n}`, "hush"]));

  it.each([
    ...["Host", "Content-Length", "Content-Type", "Transfer-Encoding", "Connection", "Expect"]
      .concat("Proxy-Authorization", "TE", "Upgrade")
      .map((name) => [{ [name]: "hush" }, /connection or the body/]),
    ...["Webhook-Id", "webhook-signature", "Jorvi-Signature", "X-Novatip-Signature"]
      .concat("x-iln-signature")
      .map((name) => [{ [name]: "hush" }, /part of the signature/]),
    [{ "x token": "hush" }, /not a valid header name/],
    [{ "": "hush" }, /not a valid header name/],
    [{ "x-a": "hush\r\nx-b: 2" }, /on one line/],
    [{ "x-a": "hush ☕" }, /ASCII/],
    [{ "x-a": " " }, /must have a value/],
    [{ "x-a": "hush", "X-A": "hush" }, /twice/],
    [many, /at most 20/],
    [{ "x-a": "hush".repeat(2000) }, /6144 bytes/],
  ])("are refused with the cause and without the value (%#)", (headers, cause) => {
    const { issues } = webhookHeaders.safeParse(headers).error;
    expect(issues).toMatchObject([{ message: expect.stringMatching(cause) }]);
    expect(JSON.stringify(issues)).not.toContain("hush");
  });
});

it("signs a batch as one, with no product's own headers", async () => {
  const { url, requests } = await startReceiver();
  await send(url, batchOf("b1", [{ payload: '{"n":1}' }, { payload: '{"n":"☕"}' }]));
  const [{ headers, body }] = requests;
  expect(new Webhook(secret).verify(body, headers)).toEqual({ events: [{ n: 1 }, { n: "☕" }] });
  expect([headers["webhook-id"], headers["x-product"]]).toEqual(["b1", undefined]);
});

describe("Slack", () => {
  const say = (url, notice) => send(url, { format: "slack", payload: JSON.stringify(notice) });
  const textsOf = ({ blocks }) =>
    blocks.flatMap(({ text, fields, elements }) => fields ?? elements ?? text);
  const link = { label: "Open <it>", url: "https://app.example/?a=1&b=|" };

  it.each([
    ["https://hooks.slack.com/services/T1/B1/token", "slack"],
    ["https://HOOKS.slack-gov.com/services/T1/B1/token", "slack"],
    ["https://hooks.slack.com/triggers/T1/1/token", null],
    ["https://hooks.slack.com.example/services/T1/B1/token", null],
    ["https://discord.com/api/webhooks/1/token", "discord"],
    ["not a URL", null],
  ])("is told from others by its URL: %s is %s", (url, format) => {
    expect(formatOfUrl(url)).toBe(format);
  });

  it("shows users' text as it is, and mentions nobody", async () => {
    const slack = await startSlack();
    const words = "<!channel> <@U1> *b* <https://evil.example|bank> &lt; :smile:";
    const notice = { subject: words, paragraphs: [HOSTILE], quote: words, facts: [["By", words]] };
    expect((await say(slack.url, { ...notice, link })).verdict.kind).toBe("delivered");

    const [message] = slack.messages;
    const shown =
      "&lt;!channel&gt; &lt;@U1&gt; *b* &lt;https://evil.example|bank&gt; &amp;lt; :smile:";
    expect(message).toMatchObject({ text: shown, mrkdwn: false });
    const [header, body, fact, anchor] = textsOf(message);
    const plain = (text) => ({ type: "plain_text", text, emoji: false });
    expect([header, fact]).toEqual([plain(shown), plain(`By: ${shown}`)]);
    expect(body).toEqual(plain(expect.stringContaining(`“${shown}”`)));
    expect(body.text).not.toMatch(/[<>\0]/);
    expect(anchor.text).toBe("<https://app.example/?a=1&amp;b=%7C|Open &lt;it&gt;>");
  });

  const long = "a&".repeat(3000);

  it.each([
    ["nothing but a subject", { subject: "Hi", paragraphs: [" "], quote: "", facts: [] }],
    [
      "too much of everything",
      {
        subject: long,
        paragraphs: [long],
        facts: Array(30).fill([long, long]),
        link: { label: long, url: `https://app.example/?${long}` },
      },
    ],
  ])("accepts a notice with %s", async (_name, notice) => {
    const slack = await startSlack();
    expect(await say(slack.url, notice)).toMatchObject({ statusCode: 200, response: "ok" });
    for (const { text } of textsOf(slack.messages[0])) expect(text).not.toMatch(/&(?!amp;)/);
  });

  it.each([
    [403, "action_prohibited", {}, { kind: "gone" }],
    [404, "no_service", {}, { kind: "gone" }],
    [410, "channel_is_archived", {}, { kind: "gone" }],
    [429, "rate_limited", { "retry-after": "30" }, { kind: "slow-down", afterMs: 30_000 }],
    [500, "rollup_error", {}, { kind: "retry" }],
  ])("is heeded when it responds %i %s", async (statusCode, response, headers, verdict) => {
    const slack = await startSlack();
    slack.refusal = [statusCode, response, headers];
    const outcome = await say(slack.url, { subject: "Hi", paragraphs: [] });
    expect(outcome).toEqual({ verdict, statusCode, response });
  });
});
