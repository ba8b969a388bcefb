import { type ReactNode, useState } from "react";
import { Confirm } from "../ui/confirm.tsx";
import { Button } from "../ui/button.tsx";
import { refresh } from "./queries.ts";

interface ConfirmButtonProps {
  label: string;
  size?: "small";
  question: string;
  confirmation: string;
  action: () => Promise<unknown>;
  children: ReactNode;
}

export function ConfirmButton(props: ConfirmButtonProps) {
  const { label, size, question, confirmation, action, children } = props;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="danger" size={size} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && (
        <Confirm
          title={question}
          action={confirmation}
          onConfirm={() => action().then(refresh)}
          onClose={() => setOpen(false)}
        >
          <p>{children}</p>
        </Confirm>
      )}
    </>
  );
}
