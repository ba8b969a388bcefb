import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { Form } from "./field.tsx";
import { ErrorNotice } from "./states.tsx";

interface ConfirmProps {
  title: string;
  /** What the button that goes ahead says. */
  action: string;
  variant?: "danger" | "primary";
  disabled?: boolean;
  onConfirm: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Asks before a step that cannot be undone, and stays open if it fails. */
export function Confirm(props: ConfirmProps) {
  const { title, action, variant = "danger", disabled, onConfirm, onClose, children } = props;
  const acting = useMutation({ mutationFn: onConfirm, onSuccess: onClose });
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={acting.mutate}>
        {children}
        <ErrorNotice error={acting.error} />
        <div className="row">
          <Button type="submit" variant={variant} disabled={disabled} busy={acting.isPending}>
            {action}
          </Button>
          <Button variant="quiet" onClick={onClose}>
            Go back
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
