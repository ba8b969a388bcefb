import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { money } from "../money/amount.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { type Step, STEP_LABELS } from "../wallet/contract.ts";
import type { Plan, Stage } from "./plan.ts";
import { type Progress, receiptOf, takeStage, useProgress } from "./progress.ts";
import { Stages } from "./stages.tsx";

/** Undefined once the payer has nothing more to sign. */
export function nextStage({ payer, recurrence }: Plan, progress: Progress): Stage | undefined {
  const stages: Stage[] = recurrence ? ["pay", "allow", "schedule"] : ["pay"];
  return stages.find((stage) => !(receiptOf(progress[stage]) ?? (stage === "pay" && payer)));
}

/** One press for each signature, since a wallet in a pop-up opens only on a press. */
export function Signing({ plan }: { plan: Plan }) {
  const progress = useProgress(plan.id);
  const [step, setStep] = useState<Step>("preparing");
  const { mutate, isPending, isError, error } = useMutation({
    mutationFn: (stage: Stage) => takeStage(plan, stage, setStep),
  });
  const stage = nextStage(plan, progress);
  const isSigned = stage !== undefined && progress[stage] !== undefined;
  useEffect(() => {
    if (isSigned && !isPending && !isError) mutate(stage);
  }, [stage, isSigned, isPending, isError, mutate]);

  const actions = {
    pay: `Pay ${money(plan.amount)}`,
    allow: "Approve the allowance",
    schedule: "Start the schedule",
  };
  const action = stage && (isSigned ? "Check again" : actions[stage]);
  const payer = plan.payer ?? progress.pay?.address;
  return (
    <>
      {plan.recurrence && <Stages {...plan.recurrence} {...{ plan, stage, payer }} />}
      <ErrorNotice error={error} />
      <Button
        variant="primary"
        size="large"
        busy={isPending || !stage}
        onClick={() => stage && mutate(stage)}
      >
        <span aria-live="polite">{isPending ? STEP_LABELS[step] : (action ?? "Finishing…")}</span>
      </Button>
    </>
  );
}
