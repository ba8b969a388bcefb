import { PNG } from "pngjs";
import QRCode from "qrcode";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { someWallet } from "./world.ts";

const TIP_URL = "https://tips.example/alice";
const STYLE = { errorCorrectionLevel: "M", margin: 2 };

let app;
beforeAll(async () => {
  app = await startApp({
    APP_BASE_URL: "https://tips.example/",
    API_BASE_URL: "https://api.example",
  });
  await app.creator("alice");
});
afterAll(() => app.close());

const download = (path) => app.server.inject(`/api/v1${path}`);

test("a slug resolves to its profile, absolute links and 20 newest tips", async () => {
  const from = someWallet();
  for (const tens of [0, 10, 20]) {
    const amounts = Array.from({ length: 10 }, (_, index) => BigInt(tens + index + 1));
    const tips = amounts.map((amount) => ({ jarId: "@alice", amount, message: "Hi" }));
    app.splitter.tipMany(from, tips);
  }
  await app.index();

  const { headers, body } = await app.request("GET", "/resolve/@Alice");
  expect(headers["cache-control"]).toBe("public, max-age=60");
  expect(body).toMatchObject({
    tipUrl: TIP_URL,
    qrSvgUrl: "https://api.example/api/v1/qr/alice",
    qrPngUrl: "https://api.example/api/v1/qr/alice/png",
  });
  expect(body.creator).toEqual((await app.expectOk("GET", "/creators/alice")).creator);
  expect(body.recentTips[0]).toEqual({
    ...{ id: expect.any(String), ledgerAt: expect.any(String) },
    ...{ fromAddress: from, amount: "30", message: "Hi" },
  });
  expect(new Set(body.recentTips.map(({ id }) => id)).size).toBe(20);
});

test("an imported tip shows under its own id, by which its message can be hidden", async () => {
  const bob = await app.creator("bob");
  app.splitter.tip({ from: someWallet(), jarId: bob.jarId, amount: 77n, message: "Hi" });
  await app.index();
  await app.db.updateTable("tips").set({ publicId: "older-id" }).where("amount", "=", 77).execute();
  const shown = async () => (await app.expectOk("GET", "/resolve/bob")).recentTips[0];

  const path = `/creators/tips/${(await shown()).id}/message`;
  await app.expectOk("PATCH", path, { token: bob.token, body: { hidden: true } });
  expect(await shown()).toMatchObject({ id: "older-id", message: "" });
});

test("the SVG holds the tip URL", async () => {
  const { headers, body } = await download("/qr/alice");
  expect(headers["content-type"]).toMatch(/^image\/svg\+xml/);
  expect(body).toBe(await QRCode.toString(TIP_URL, { ...STYLE, type: "svg" }));
});

test.each([
  ["", 512],
  ["?width=64", 64],
  ["?width=333", 333],
  ["?width=2048", 2048],
])("the PNG at '%s' is that code, %i pixels wide", async (query, width) => {
  const { headers, rawPayload } = await download(`/qr/alice/png${query}`);
  expect(headers).toMatchObject({
    "content-type": "image/png",
    "content-disposition": 'attachment; filename="alice-qr-code.png"',
  });

  const image = PNG.sync.read(rawPayload);
  const model = PNG.sync.read(await QRCode.toBuffer(TIP_URL, { ...STYLE, scale: 1 }));
  const middle = (module) => Math.floor(((module + 0.5) * width) / model.width);
  const middles = Array.from({ length: model.width }, (_, module) => middle(module));
  const sampled = middles.flatMap((y) =>
    middles.map((x) => image.data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))),
  );
  expect([image.width, image.height]).toEqual([width, width]);
  expect(Buffer.concat(sampled).equals(model.data)).toBe(true);
});

test.each(["/qr/alice", "/qr/alice/png"])("%s may be cached and embedded", async (path) => {
  expect((await download(path)).headers).toMatchObject({
    "cache-control": "public, max-age=3600",
    "cross-origin-resource-policy": "cross-origin",
  });
});

test.each([
  ["/resolve/nobody", 404],
  ["/qr/nobody", 404],
  ["/qr/nobody/png", 404],
  ["/resolve/a%0D%0Ab", 400],
  ["/qr/ab", 400],
  ["/qr/alice/png?width=63", 400],
  ["/qr/alice/png?width=2049", 400],
])("%s is a %i that nobody caches", async (path, status) => {
  const { statusCode, headers } = await download(path);
  expect(statusCode).toBe(status);
  expect(headers["cache-control"] ?? "").not.toContain("public");
});
