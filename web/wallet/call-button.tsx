import { type ComponentProps, type ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { type Call, callContract } from "./contract.ts";
import { useCall } from "./use-call.ts";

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
  const calling = useCall(async (_: undefined, onStep) => {
    await callContract({ ...(await call()), onStep });
    await onDone();
  });
  return (
    <>
      <ErrorNotice error={calling.error} />
      {calling.isSuccess && done && <Notice tone="good">{done}</Notice>}
      <Button variant={variant} busy={calling.isPending} onClick={() => calling.mutate(undefined)}>
        <span aria-live="polite">{calling.stepLabel ?? children}</span>
      </Button>
    </>
  );
}
