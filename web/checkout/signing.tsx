import { useEffect } from "react";
import { money } from "../../src/platform/words.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { useCall } from "../wallet/use-call.ts";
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
  const { mutate, isPending, isError, error, stepLabel } = useCall((stage: Stage, onStep) =>
    takeStage(plan, stage, onStep),
  );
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
        <span aria-live="polite">{stepLabel ?? action ?? "Finishing…"}</span>
      </Button>
    </>
  );
}
