import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import type { Signing } from "./use-signing.ts";

type Step = Signing<unknown>["step"] | "confirming";

const LABELS: Partial<Record<Step, string>> = {
  preparing: "Preparing…",
  review: "Confirm in your wallet",
  signing: "Waiting for your wallet…",
  checking: "Checking…",
  confirming: "Confirming…",
};

export interface StartProps extends Pick<
  ComponentProps<typeof Button>,
  "variant" | "size" | "busy"
> {
  /** Without it, the button submits its form. */
  onStart?: () => void;
  /** What the button says before it is pressed. */
  children: ReactNode;
}

interface SigningButtonProps extends StartProps {
  signing: Pick<Signing<unknown>, "error" | "sign" | "cancel"> & { step: Step };
}

/** One button for both presses of `useSigning`, with how far it has come and the way out. */
export function SigningButton({ signing, onStart, busy, children, ...look }: SigningButtonProps) {
  const { step, error, sign, cancel } = signing;
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (step === "review") button.current?.focus();
  }, [step]);

  const isIdle = step === "idle";
  return (
    <>
      <ErrorNotice error={error} />
      <Button
        {...look}
        ref={button}
        type={isIdle && !onStart ? "submit" : "button"}
        busy={isIdle ? busy : step !== "review"}
        onClick={isIdle ? onStart : sign}
      >
        <span aria-live={isIdle ? "off" : "polite"}>{LABELS[step] ?? children}</span>
      </Button>
      {step === "signing" && (
        <p className="muted small">
          No prompt? Unlock your wallet and allow pop-ups here, then cancel and try again.
        </p>
      )}
      {!isIdle && step !== "confirming" && (
        <Button
          variant="quiet"
          onClick={() => {
            cancel();
            button.current?.focus();
          }}
        >
          Cancel
        </Button>
      )}
    </>
  );
}
