import type { Call, ContractCall } from "../wallet/call.ts";
import { tipCall } from "../wallet/tip-call.ts";
import { allowanceOf, approval } from "../wallet/allowance.ts";
import { readJar } from "../wallet/contract.ts";

export type Stage = "pay" | "allow" | "schedule";

export interface Recurrence {
  periodLedgers: number;
  periodSeconds: number;
  allowance: { amount: bigint; ledgers: number };
}

/** What a payer signs for: an order, a subscription, or a monthly tip. */
export interface Plan {
  /** What its progress is saved under. */
  id: string;
  jarId: string;
  /** The wallet that must own the jar, where it is public. */
  jarOwner?: string;
  amount: bigint;
  message: string;
  recurrence?: Recurrence;
  /** Who made the first payment, where the server knows. */
  payer?: string;
  /** A payment counts only if none of it stays with the payer. */
  mustArriveWhole?: boolean;
  /** Runs before and after each signature, and throws if that is no longer wanted. */
  verify: (stage: Stage) => Promise<void>;
}

/** The call that a stage makes. It is sent only if the money would go where it is meant to. */
export async function callFor(plan: Plan, stage: Stage, address: string): Promise<Call> {
  async function verify() {
    await plan.verify(stage);
    await checkJar(plan, address);
  }
  return { ...(await contractCall(plan, stage, address)), verify };
}

async function contractCall(plan: Plan, stage: Stage, address: string): Promise<ContractCall> {
  const { jarId, amount, message, recurrence } = plan;
  if (stage === "pay" || !recurrence) return tipCall(plan);
  const { allowance, periodLedgers } = recurrence;
  if (stage === "allow") {
    return approval((await allowanceOf(address)) + allowance.amount, allowance.ledgers);
  }
  return {
    method: "create_recurring",
    args: () => [
      { address },
      { string: jarId },
      { i128: amount },
      { u32: periodLedgers },
      { string: message },
    ],
  };
}

/** The chain itself is asked, since the oldest contracts announce no change to a jar. */
async function checkJar({ jarId, jarOwner, mustArriveWhole }: Plan, payer: string): Promise<void> {
  const { owner, splits } = await readJar(jarId);
  if (jarOwner !== undefined && owner !== jarOwner) {
    throw new Error(`The jar ${jarId} now belongs to another wallet. Nothing was sent.`);
  }
  if (payer === owner || (mustArriveWhole && splits.some(({ to }) => to === payer))) {
    throw new Error(
      `This wallet owns or shares in the jar ${jarId}, so its payment would not count. Connect another.`,
    );
  }
}
