import type { ComponentProps, ReactNode } from "react";
import { Form } from "../ui/field.tsx";
import styles from "./transaction-form.module.css";
import { TransactionButton } from "./transaction-button.tsx";

interface TransactionFormProps {
  transaction: ComponentProps<typeof TransactionButton>["transaction"];
  /** What its button says. */
  action: string;
  onSubmit: () => void;
  children: ReactNode;
}

/** Its fields are locked while a transaction is under way, so that they show what is signed. */
export function TransactionForm({ transaction, action, onSubmit, children }: TransactionFormProps) {
  return (
    <Form onSubmit={onSubmit}>
      <fieldset className={styles.fields} disabled={transaction.step !== "idle"}>
        {children}
      </fieldset>
      <TransactionButton transaction={transaction} variant="primary" size="large">
        {action}
      </TransactionButton>
    </Form>
  );
}
