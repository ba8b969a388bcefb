import { expect, it, onTestFinished } from "vitest";
import { startWorld } from "../support/app.ts";
import { runCommand, startServer } from "../support/process.ts";
import { someToken } from "../tips/world.ts";

const timeout = 120_000;

it(
  "refuses the token's id as a contract's, and then starts with the right one",
  { timeout },
  async () => {
    const { environment, splitter, rpc } = await startWorld();
    onTestFinished(() => rpc.close());
    const wrong = {
      TIP_SPLITTER_CONTRACT_ID: splitter.token,
      NOTIFICATIONS_CONTRACT_ID: splitter.token,
    };
    const { code, output } = await runCommand(["serve"], { ...environment, ...wrong }).ended;
    expect(code).toBe(1);
    expect(output).toContain(
      "TIP_SPLITTER_CONTRACT_ID names a contract that is not a tip-splitter",
    );
    expect(output).toContain("NOTIFICATIONS_CONTRACT_ID names a contract that is not an invoice");
    expect(output).not.toContain("ready");

    // A contract that is missing is only reported, as after a reset of Testnet.
    const server = await startServer({ ...environment, NOTIFICATIONS_CONTRACT_ID: someToken() });
    expect(server.output).toContain("no contract with the id in NOTIFICATIONS_CONTRACT_ID");
    expect(await server.request("GET", "/health/status")).toMatchObject({
      status: 503,
      body: { checks: { tips_contract: "ok", invoices_contract: "fault" } },
    });
  },
);

it("starts although RPC does not answer", { timeout }, async () => {
  const { environment, rpc } = await startWorld();
  onTestFinished(() => rpc.close());
  rpc.faults.failNext("hang", { times: Infinity });
  const server = await startServer(environment);
  expect((await server.request("GET", "/health/ready")).status).toBe(200);
});
