import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { queries } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice, Loaded, Notice } from "../../ui/states.tsx";
import { callContract, readContract, type Step, STEP_LABELS } from "../../wallet/contract.ts";
import { WalletError } from "../../wallet/error.ts";

const RECURRING_NOT_FOUND = 16;

async function isOnChain(id: bigint): Promise<boolean> {
  try {
    await readContract({ method: "get_recurring", args: [{ u128: id }] });
    return true;
  } catch (error) {
    if (error instanceof WalletError && error.code === RECURRING_NOT_FOUND) return false;
    throw error;
  }
}

/** The contract does not know that a mandate has ended, so its schedule must be removed there. */
export function LeftoverSchedule({ id, own }: { id: bigint; own: string }) {
  const [step, setStep] = useState<Step>("preparing");
  const queryKey = ["schedule", String(id)];
  const schedule = useQuery({ queryKey, queryFn: () => isOnChain(id) });
  const removing = useMutation({
    mutationFn: () =>
      callContract({
        method: "cancel_recurring",
        args: (address) => [{ address }, { u128: id }],
        as: own,
        onStep: setStep,
      }),
    onSuccess: () => queries.setQueryData(queryKey, false),
  });
  const { error } = removing;
  // Earlier contracts take no caller, and so fail with no error number of their own.
  const isPayersOnly =
    error instanceof WalletError && error.reason === "contract" && error.code === undefined;
  return (
    <Loaded query={schedule}>
      {(remains) =>
        remains ? (
          <>
            <Notice tone="warning">
              <div className="row spread">
                Its schedule is still on the network, where anyone could collect it.
                <Button size="small" busy={removing.isPending} onClick={() => removing.mutate()}>
                  {removing.isPending ? STEP_LABELS[step] : "Remove the schedule"}
                </Button>
              </div>
            </Notice>
            {isPayersOnly ? (
              <Notice tone="bad">
                {error.message} On older contracts only the payer can remove a schedule, from their
                Memberships page.
              </Notice>
            ) : (
              <ErrorNotice error={error} />
            )}
          </>
        ) : (
          <Notice tone="good">Its schedule is off the network. Nothing more can be charged.</Notice>
        )
      }
    </Loaded>
  );
}
