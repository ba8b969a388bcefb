import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { money, shortAddress } from "../../src/platform/words.ts";
import { every } from "../money/period.ts";
import { allowanceOf } from "../wallet/allowance.ts";
import { TransactionButton } from "../wallet/transaction-button.tsx";
import styles from "./checkout.module.css";
import type { Recurrence, Stage } from "./plan.ts";
import { firstPaid, type Payment } from "./progress.ts";

const ORDER = ["pay", "allow", "schedule", undefined];
const DAY_SECONDS = 86_400;

/** What is left to sign of a plan, and the button for the next of it. */
export function Signing({ payment }: { payment: Payment }) {
  const { plan, stage, transaction, start } = payment;
  const actions = {
    pay: `Pay ${money(plan.amount)}`,
    allow: "Approve the allowance",
    schedule: "Start the schedule",
  };
  return (
    <>
      {plan.recurrence && <Stages {...plan.recurrence} payment={payment} />}
      <TransactionButton
        transaction={transaction}
        variant="primary"
        size="large"
        busy={!stage}
        onStart={start}
      >
        {stage ? actions[stage] : "Finishing…"}
      </TransactionButton>
    </>
  );
}

/** The three signatures of a recurring payment, and what each one means. */
function Stages(props: Recurrence & { payment: Payment }) {
  const { payment, allowance, periodLedgers, periodSeconds } = props;
  const { plan, stage, payer } = payment;
  const { data: remaining = 0n } = useQuery({
    queryKey: ["public", "allowance", payer],
    queryFn: () => allowanceOf(payer ?? ""),
    enabled: stage === "allow",
    staleTime: 0,
  });
  const days = Math.floor((allowance.ledgers * periodSeconds) / periodLedgers / DAY_SECONDS);
  const price = money(plan.amount);

  const item = (own: Stage, title: string, text: ReactNode) => {
    const isDone = ORDER.indexOf(own) < ORDER.indexOf(stage);
    return (
      <li aria-current={own === stage ? "step" : undefined} data-done={isDone}>
        <div>
          <strong>{title}</strong>
          {isDone && <span className="visually-hidden"> (done)</span>}
          <p className="muted">{text}</p>
        </div>
      </li>
    );
  };
  return (
    <ol className={styles.stages} aria-label="Steps">
      {item(
        "pay",
        "First payment",
        stage === "pay" || !payer
          ? `You pay ${price} now.`
          : `${money(firstPaid(payment))} was paid from ${shortAddress(payer)}.`,
      )}
      {item(
        "allow",
        "Allowance",
        <>
          You let the payment contract take up to {money(allowance.amount)} in all from your wallet
          over the next {days} days, only as your schedules fall due. Any later charge needs a
          renewal.
          {stage === "allow" &&
            remaining > 0n &&
            ` With the ${money(remaining)} that you allow already, your wallet will show ${money(remaining + allowance.amount)}.`}
        </>,
      )}
      {item(
        "schedule",
        "Schedule",
        `From then on, ${price} is collected ${every(periodSeconds)}. You can cancel at any time.`,
      )}
    </ol>
  );
}
