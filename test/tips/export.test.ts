import { once } from "node:events";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { someWallet } from "./world.ts";

const HEADER =
  "\uFEFFid,txHash,fromAddress,amount,message,ledgerAt,amountUsdc,feeUsdc,yourShareUsdc,timeUtc\n";

const USDC = "118059162071741.1303424";

let app;
// Generation B takes any bytes as a message.
beforeAll(async () => {
  app = await startApp({ CSV_EXPORT_RATE_LIMIT: "2" }, { generation: "B" });
});
afterAll(() => app.close());

const from = someWallet();
const exportOf = (session) => app.request("GET", "/analytics/export", session);

async function tip({ jarId }, messages: string[]) {
  for (const message of messages) app.splitter.tip({ from, jarId, amount: 2n ** 70n, message });
  await app.index();
}

test("is a download with a header, even without tips", async () => {
  const { text, headers } = await exportOf(await app.creator("empty"));
  expect(text).toBe(HEADER);
  expect(headers).toMatchObject({
    "content-type": "text/csv; charset=utf-8",
    "cache-control": "no-store",
    "content-disposition": 'attachment; filename="empty-tip-history.csv"',
  });
});

test("writes each message so that a spreadsheet reads it as text", async () => {
  const cells = [
    ...["", "Thanks 🎉", "2 coffees", "a=b", "#1 fan"].map((text) => [text, text]),
    ...["=1+1", "+1", "-1", "@everyone", " =1+1", "＝1", "'tis"].map((text) => [text, `'${text}`]),
    ...["007", "1/2", "1e5", "$5", "5 pm", "TRUE", "#N/A"].map((text) => [text, `'${text}`]),
    ['say "hi", ok', '"say ""hi"", ok"'],
    ["a\r\nb", '"a\r\nb"'],
    ["a\rb", '"a\rb"'],
    ["\n=1+1", `"'\n=1+1"`],
    ["a;=1+1", '"a;=1+1"'],
  ];
  const creator = await app.creator("texts");
  await tip(creator, cells.map(([message]) => message).toReversed());

  const { tips } = await app.expectOk("GET", "/analytics/recent?limit=100", creator);
  const rows = tips.map(
    ({ id, txHash, ledgerAt }, at) =>
      `${id},${txHash},${from},${2n ** 70n},${cells[at][1]},${ledgerAt},` +
      `${USDC},0.00,${USDC},${ledgerAt.replace("T", " ").slice(0, 19)}\n`,
  );
  expect(rows).toHaveLength(cells.length);
  expect((await exportOf(creator)).text).toBe(HEADER + rows.join(""));
});

test("streams a long history once, while a stalled reader holds up nothing", async () => {
  const creator = await app.creator("long");
  const messages = Array.from({ length: 1500 }, (_, n) => `tip ${n}`);
  await tip(creator, messages);

  const answer = await app.server.inject({
    url: "/api/v1/analytics/export",
    headers: { authorization: `Bearer ${creator.token}` },
    payloadAsStream: true,
  });
  const body = answer.stream();
  await once(body, "readable");
  // The embedded database has one connection, so this would hang if the export held it.
  await tip(creator, ["after the export began"]);

  const text = Buffer.concat(await body.toArray()).toString();
  const rows = text.slice(HEADER.length, -1).split("\n");
  expect(rows.map((row) => row.split(",")[4])).toEqual(messages.toReversed());
});

test("is limited for each creator, not for each address", async () => {
  const [eager, other] = [await app.signIn(), await app.signIn()];
  const statuses = [];
  for (const session of [eager, eager, eager, other])
    statuses.push((await exportOf(session)).status);
  expect(statuses).toEqual([200, 200, 429, 200]);
});
