import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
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

interface ConfirmButtonProps extends Omit<ConfirmProps, "onClose"> {
  label: string;
  size?: ComponentProps<typeof Button>["size"];
}

export function ConfirmButton({ label, size, ...confirm }: ConfirmButtonProps) {
  const [isAsking, setAsking] = useState(false);
  const variant = confirm.variant === "primary" ? "secondary" : "danger";
  return (
    <>
      <Button variant={variant} size={size} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {isAsking && <Confirm {...confirm} onClose={() => setAsking(false)} />}
    </>
  );
}
