import { savedStore, useStore } from "../app/store.ts";
import { allowanceOf } from "../wallet/allowance.ts";
import { inTime } from "../wallet/use-signing.ts";
import { type Receipt, type Transaction, useTransaction } from "../wallet/use-transaction.ts";
import { callFor, type Plan, type Stage } from "./plan.ts";

export type Progress = Partial<Record<Stage, Receipt>>;

/** The stages that have run. The server learns of one seconds later, or for an allowance never. */
const saved = savedStore<Record<string, Progress | undefined>>("progress");

export function useProgress(planId: string): Progress {
  return useStore(saved)?.[planId] ?? {};
}

export function forgetProgress(planId: string): void {
  saved.set({ ...saved.get(), [planId]: undefined });
}

function note(planId: string, stage: Stage, receipt: Receipt | undefined): void {
  const all = saved.get();
  saved.set({ ...all, [planId]: { ...all?.[planId], [stage]: receipt } });
}

/** Undefined once the payer has nothing more to sign. */
export function nextStage({ payer, recurrence }: Plan, progress: Progress): Stage | undefined {
  const stages: Stage[] = recurrence ? ["pay", "allow", "schedule"] : ["pay"];
  return stages.find((stage) => !(progress[stage] ?? (stage === "pay" && payer)));
}

/** What the first payment took from the wallet: less than the price, if the payer has a share. */
export function firstPaid({ plan, progress }: Payment): string {
  return progress.pay?.movedRaw ?? String(plan.amount);
}

export interface Payment {
  plan: Plan;
  progress: Progress;
  stage: Stage | undefined;
  /** Who made the first payment. */
  payer: string | undefined;
  transaction: Transaction<Stage>;
  start: () => void;
}

/** Takes a payer through a plan, one transaction a stage. */
export function usePayment(plan: Plan): Payment {
  const progress = useProgress(plan.id);
  const transaction = useTransaction<Stage>(`plan ${plan.id}`, (receipt, done) =>
    note(plan.id, done, receipt),
  );
  const stage = nextStage(plan, progress);
  const payer = plan.payer ?? progress.pay?.address;

  function start(): void {
    if (!stage) return;
    transaction.start(async (address) => {
      // The stages may be months apart.
      if (stage === "schedule" && (await allowanceOf(payer ?? address)) < plan.amount) {
        note(plan.id, "allow", undefined);
        throw new Error("Your allowance has expired or been lowered. Approve it again.");
      }
      return { ...(await callFor(plan, stage, address)), as: payer };
    }, stage);
  }

  /** If the first copy never arrived, this one pays, and the order may have ended meanwhile. */
  async function sendAgain(): Promise<void> {
    if (!transaction.note) return;
    await inTime(new AbortController(), plan.verify(transaction.note)).catch(() => {
      throw new Error("We could not confirm that this is still wanted, so it was not sent again.");
    });
    await transaction.sendAgain();
  }
  return { plan, progress, stage, payer, transaction: { ...transaction, sendAgain }, start };
}
