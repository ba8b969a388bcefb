import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Step } from "./contract.ts";

const STEP_LABELS: Record<Step, string> = {
  preparing: "Preparing…",
  signing: "Approve it in your wallet…",
  confirming: "Confirming…",
};

/** A mutation that goes through the wallet. While it runs, `stepLabel` says how far it has come. */
export function useCall<Input, Output>(
  run: (input: Input, onStep: (step: Step) => void) => Promise<Output>,
) {
  const [step, setStep] = useState<Step>("preparing");
  const mutation = useMutation({
    mutationFn(input: Input) {
      setStep("preparing");
      return run(input, setStep);
    },
  });
  return { ...mutation, stepLabel: mutation.isPending ? STEP_LABELS[step] : undefined };
}
