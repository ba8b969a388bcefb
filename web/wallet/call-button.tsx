import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { type Call, callContract, type Step, STEP_LABELS } from "./contract.ts";

interface CallButtonProps {
  variant?: ComponentProps<typeof Button>["variant"];
  call: () => Promise<Call>;
  /** The button stays busy until this has settled. */
  onDone: () => unknown;
  /** What to say once it has gone through. */
  done?: string;
  children: ReactNode;
}

/** Makes one contract call, and tells how far it has come or why it failed. */
export function CallButton({ variant, call, onDone, done, children }: CallButtonProps) {
  const [step, setStep] = useState<Step>("preparing");
  const calling = useMutation({
    async mutationFn() {
      setStep("preparing");
      await callContract({ ...(await call()), onStep: setStep });
      await onDone();
    },
  });
  return (
    <>
      <ErrorNotice error={calling.error} />
      {calling.isSuccess && done && <Notice tone="good">{done}</Notice>}
      <Button variant={variant} busy={calling.isPending} onClick={() => calling.mutate()}>
        <span aria-live="polite">{calling.isPending ? STEP_LABELS[step] : children}</span>
      </Button>
    </>
  );
}
