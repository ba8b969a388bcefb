import { Notice } from "../ui/states.tsx";
import type { Call } from "./call.ts";
import type { StartProps } from "./signing-button.tsx";
import { TransactionButton } from "./transaction-button.tsx";
import { useTransaction } from "./use-transaction.ts";

interface CallButtonProps extends Omit<StartProps, "onStart"> {
  /** The name under which its transaction is saved and followed. */
  id: string;
  call: () => Call | Promise<Call>;
  /** The button stays busy until this has settled. */
  onDone: () => unknown;
  /** What to say once it has gone through. */
  done?: string;
}

/** A transaction that needs no form. */
export function CallButton({ id, call, onDone, done, ...look }: CallButtonProps) {
  const transaction = useTransaction(id, () => onDone());
  return (
    <>
      {transaction.isDone && done && <Notice tone="good">{done}</Notice>}
      <TransactionButton
        {...look}
        transaction={transaction}
        onStart={() => transaction.start(call, undefined)}
      />
    </>
  );
}
