import { useEffect, useRef } from "react";
import { money } from "../../src/platform/words.ts";
import type { Plan } from "../checkout/plan.ts";
import { firstPaid, forgetProgress, usePayment } from "../checkout/progress.ts";
import { Signing } from "../checkout/signing.tsx";
import { Button } from "../ui/button.tsx";
import { endPledge, type Pledge } from "./pledge.ts";
import { confirmJar, type Creator } from "./query.ts";
import { noteGiven } from "./thanks.tsx";

export default function Monthly({ creator, pledge }: { creator: Creator; pledge: Pledge }) {
  const payment = usePayment(planOf(creator, pledge));
  const { pay, schedule } = payment.progress;
  const amountRaw = firstPaid(payment);
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  useEffect(() => {
    if (!schedule) return;
    noteGiven(creator, { hash: schedule.hash, amountRaw, isMonthly: true });
    leave(creator, pledge);
  }, [schedule, amountRaw, creator, pledge]);

  return (
    <>
      <h3 ref={heading} tabIndex={-1}>
        {money(pledge.amountRaw)} a month, in three steps
      </h3>
      <Signing payment={payment} />
      {payment.transaction.step === "idle" && (
        <Button variant="quiet" onClick={() => leave(creator, pledge)}>
          {pay ? "Leave it at one tip" : "Back"}
        </Button>
      )}
    </>
  );
}

function leave(creator: Creator, pledge: Pledge): void {
  endPledge(creator.id);
  forgetProgress(pledge.id);
}

function planOf(creator: Creator, { id, amountRaw, message, terms }: Pledge): Plan {
  const { periodLedgers, periodSeconds, allowanceCharges, allowanceLedgers } = terms;
  const amount = BigInt(amountRaw);
  const allowance = { amount: amount * BigInt(allowanceCharges), ledgers: allowanceLedgers };
  return {
    ...{ id, amount, message },
    jarId: creator.jarId,
    recurrence: { periodLedgers, periodSeconds, allowance },
    verify: () => confirmJar(creator),
  };
}
