import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { startApp } from "../support/app.ts";

it("signs in with the example in docs/api.md", async () => {
  const app = await startApp();
  onTestFinished(() => app.close());
  const origin = await app.server.listen({ host: "127.0.0.1", port: 0 });
  const [, example] = /```js\n(.*?)```/s.exec(await readFile("docs/api.md", "utf8"));

  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "--eval", example],
    { env: { API_URL: `${origin}/api/v1` } },
  );
  expect(JSON.parse(stdout).user.slug).toMatch(/^user_/);
});
