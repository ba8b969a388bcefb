import { useEffect, useRef } from "react";
import { money } from "../../src/platform/words.ts";
import type { Plan } from "../checkout/plan.ts";
import { forgetProgress, receiptOf, useProgress } from "../checkout/progress.ts";
import { Signing } from "../checkout/signing.tsx";
import { Button } from "../ui/button.tsx";
import type { Pledge } from "./pledge.ts";
import { confirmJar, type Creator } from "./query.ts";

interface MonthlyProps {
  creator: Creator;
  pledge: Pledge;
  /** With the hash of the schedule's transaction, or without if the visitor gives up. */
  onEnd: (hash?: string) => void;
}

export default function Monthly({ creator, pledge, onEnd }: MonthlyProps) {
  const plan = planOf(creator, pledge);
  const { pay, schedule } = useProgress(plan.id);
  const hash = receiptOf(schedule)?.hash;
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  useEffect(() => {
    if (hash === undefined) return;
    onEnd(hash);
    forgetProgress(plan.id);
  }, [hash, plan.id, onEnd]);

  function giveUp() {
    onEnd();
    forgetProgress(plan.id);
  }
  const canGiveUp = !schedule && (!pay || receiptOf(pay));
  return (
    <>
      <h3 ref={heading} tabIndex={-1}>
        {money(plan.amount)} a month, in three steps
      </h3>
      <Signing plan={plan} />
      {canGiveUp && (
        <Button variant="quiet" onClick={giveUp}>
          {pay ? "Leave it at one tip" : "Back"}
        </Button>
      )}
    </>
  );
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
