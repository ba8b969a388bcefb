import { useQuery } from "@tanstack/react-query";
import { queries } from "../../api/queries.ts";
import { Loaded, Notice } from "../../ui/states.tsx";
import { CallButton } from "../../wallet/call-button.tsx";
import type { Call } from "../../wallet/call.ts";
import { cancellation, isOnChain } from "../../wallet/schedule.ts";

async function removal(id: string, own: string): Promise<Call> {
  const call = await cancellation(id);
  const namesCaller = call.args(own).length > 1;
  if (namesCaller) return { ...call, as: own };
  throw new Error("On this contract only the payer can remove it, from their Memberships page.");
}

/** The contract does not know that a mandate has ended, so its schedule must be removed there. */
export function LeftoverSchedule({ id, own }: { id: string; own: string }) {
  const queryKey = ["schedule", id];
  const schedule = useQuery({ queryKey, queryFn: () => isOnChain(id) });
  return (
    <Loaded query={schedule}>
      {(remains) =>
        remains ? (
          <>
            <Notice tone="warning">
              Its schedule is still on the network, where anyone could collect it.
            </Notice>
            <div className="row">
              <CallButton
                id={`cancel ${id}`}
                call={() => removal(id, own)}
                onDone={() => queries.setQueryData(queryKey, false)}
              >
                Remove the schedule
              </CallButton>
            </div>
          </>
        ) : (
          <Notice tone="good">Its schedule is off the network. Nothing more can be charged.</Notice>
        )
      }
    </Loaded>
  );
}
