import { useMutation } from "@tanstack/react-query";
import { money, tokenAmount } from "../../src/platform/words.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import type { Terms } from "./prepare.ts";
import { SigningButton, type StartProps } from "./signing-button.tsx";
import type { Transaction } from "./use-transaction.ts";

/** In stroops. A call usually costs a hundredth of this. */
const HIGH_FEE = 5_000_000n;

interface TransactionButtonProps extends StartProps {
  transaction: Omit<Transaction, "start">;
}

/** Shows a `useTransaction`: its terms before it is signed, and what is known of it after. */
export function TransactionButton({ transaction, ...start }: TransactionButtonProps) {
  const { step, terms } = transaction;
  return (
    <div className="stack tight">
      {terms && <Review {...terms} />}
      <SigningButton
        {...start}
        signing={{ ...transaction, step: step === "overdue" ? "confirming" : step }}
      />
      {step === "overdue" && <Overdue onSend={transaction.sendAgain} />}
    </div>
  );
}

function Review({ fee, reserve, payment, isRestore }: Terms) {
  const isHigh = fee >= HIGH_FEE;
  return (
    <Notice tone={isHigh ? "warning" : undefined}>
      {isRestore && "The network has archived data that this needs, so it is restored first. "}
      {payment && `${money(payment.moved)} leaves your wallet. `}
      {payment &&
        payment.kept > 0n &&
        `The other ${money(payment.kept)} is your own share of this jar, and stays with you. `}
      Network fee: at most <strong>{tokenAmount(fee, "XLM")}</strong>.
      {reserve && ` Another ${tokenAmount(reserve, "XLM")} stays in your wallet as a reserve.`}
      {isHigh &&
        " That is far more than usual, most likely because it also pays the rent of the contract's storage. It may be lower later."}
    </Notice>
  );
}

function Overdue({ onSend }: { onSend: () => Promise<void> }) {
  const sending = useMutation({ mutationFn: onSend });
  return (
    <>
      <Notice tone="warning">
        You have signed this, and we do not know yet whether it went through. Do not repeat it
        elsewhere: this page keeps asking, also if you come back later. Sending it again is safe,
        since it can run only once.
      </Notice>
      <ErrorNotice error={sending.error} />
      <Button busy={sending.isPending} onClick={() => sending.mutate()}>
        Send it again
      </Button>
    </>
  );
}
