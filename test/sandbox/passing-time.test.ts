import { expect, it, vi } from "vitest";
import { z } from "zod";
import { onDemoStage } from "../../src/cli/commands/sandbox.ts";
import { DAY, later, unixSeconds } from "../../src/platform/clock.ts";
import { anybody } from "../../src/sandbox/cast.ts";
import { invoiceToken } from "../../src/sandbox/chain/invoice-token.ts";
import { someTip } from "../../src/sandbox/demo-tips.ts";
import { setUpDemo } from "../../src/sandbox/demo.ts";
import { startReceiver } from "../support/receiver.ts";

it("mails and texts every tip, and skips no retry or reminder in a week", async () => {
  vi.spyOn(console, "log").mockReturnValue();
  const { signal } = new AbortController();
  await onDemoStage({ PORT: "0" }, signal, async (director) => {
    const { chain, invoices, inbox, cast } = director.stage;
    const creator = await setUpDemo(director.stage, signal);

    for (let tips = 0; tips < 12; tips++) director.tip(someTip(cast));
    director.tip({ ...someTip(cast), amount: 72_500_000n });
    await director.passTime(0);
    expect(inbox.list().mails.filter(({ subject }) => subject.includes("$7.25"))).toHaveLength(1);
    expect(inbox.list().texts.filter(({ body }) => body.includes("$7.25"))).toHaveLength(1);

    const down = await startReceiver((_request, response) => response.writeHead(503).end());
    await creator.post("/webhooks", { url: down.url }, z.unknown());
    director.tip(someTip(cast));
    const token = invoiceToken();
    chain.deploy(token);
    const id = invoices.submit({
      ...{ freelancer: cast.creator.publicKey(), payer: anybody(), token: token.contractId },
      ...{ amount: 10n, dueDate: unixSeconds(later(chain.clock(), 4 * DAY)), discountRate: 300 },
    });
    invoices.fund(id, anybody());
    chain.closeLedger();
    await director.passTime(7 * DAY);

    const ids = down.requests.map(({ headers }) => headers["webhook-id"]);
    expect(ids.filter((each) => each === ids[0])).toHaveLength(8);
    expect(inbox.list().webhooks.map(({ type }) => type)).toEqual(
      expect.arrayContaining(["invoice_due_soon", "invoice_overdue"]),
    );
  });
}, 120_000);
