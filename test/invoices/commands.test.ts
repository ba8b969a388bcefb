import { expect, it, onTestFinished } from "vitest";
import { DAY, later, unixSeconds } from "../../src/platform/clock.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { startWorld } from "../support/app.ts";
import { runCommand, startServer } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { newAddress } from "./product.ts";

it("serves invoices alone, and reindexes only the stream whose contract changed", async () => {
  const { chain, splitter, rpc, environment } = await startWorld();
  onTestFinished(() => rpc.close());
  const [old, next] = [new InvoiceContract(chain), new InvoiceContract(chain)];
  const alone = {
    ...environment,
    TIP_SPLITTER_CONTRACT_ID: "",
    NOTIFICATIONS_CONTRACT_ID: old.contractId,
    INVOICES_OPEN_API: "true",
  };
  const receiver = await startReceiver();
  const freelancer = newAddress();
  function submit(contract) {
    const dueDate = unixSeconds(later(chain.clock(), 30 * DAY));
    const terms = { payer: newAddress(), token: splitter.token, amount: 10n ** 8n };
    contract.submit({ freelancer, dueDate, discountRate: 300, ...terms });
    chain.closeLedger();
  }

  const server = await startServer(alone);
  const wanted = { channel: "webhook", destination: receiver.url, triggers: ["invoice_submitted"] };
  const body = { stellar_address: freelancer, ...wanted };
  await server.expectOk("POST", "/subscribe", { body, root: true });
  submit(old);
  await receiver.waitFor(1);
  server.child.kill("SIGTERM");
  expect((await server.ended).code).toBe(0);

  const switchTo = (settings) => runCommand(["reindex", "--new-contract"], settings).ended;
  const slip = await switchTo(alone);
  expect(slip).toMatchObject({ code: 1, output: expect.stringContaining("has not been reset") });

  submit(next);
  const { code, output } = await switchTo({
    ...environment,
    NOTIFICATIONS_CONTRACT_ID: next.contractId,
  });
  expect(output).toContain(`Invoices of ${old.contractId} forgotten: 1.`);
  expect(output).toContain(`Reading ${next.contractId}`);
  expect(output).not.toContain(splitter.contractId);
  expect(code).toBe(0);
}, 120_000);
