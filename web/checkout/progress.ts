import { savedStore, useStore } from "../app/store.ts";
import { allowanceOf } from "../wallet/allowance.ts";
import { connectWallet } from "../wallet/connection.ts";
import { callContract, type Step } from "../wallet/contract.ts";
import { WalletError } from "../wallet/error.ts";
import { callFor, type Plan, type Stage } from "./plan.ts";

/** A stage that a wallet has signed. It has its `envelope` until the network has run it. */
export type Signed = { address: string } & (
  { envelope: string } | { hash: string; ledger: number }
);

export type Progress = Partial<Record<Stage, Signed>>;

/** The server learns of a signature seconds later, and a reload must not ask for it again. */
const saved = savedStore<Record<string, Progress | undefined>>("progress");

export function useProgress(planId: string): Progress {
  return useStore(saved)?.[planId] ?? {};
}

export function forgetProgress(planId: string): void {
  saved.set({ ...saved.get(), [planId]: undefined });
}

export function receiptOf(signed: Signed | undefined) {
  return signed && "hash" in signed ? signed : undefined;
}

function note(planId: string, stage: Stage, signed: Signed | undefined): void {
  const all = saved.get();
  saved.set({ ...all, [planId]: { ...all?.[planId], [stage]: signed } });
}

/** Has a stage signed and run. One that is signed already is seen through, and not signed again. */
export async function takeStage(
  plan: Plan,
  stage: Stage,
  onStep: (step: Step) => void,
): Promise<void> {
  const progress = () => saved.get()?.[plan.id] ?? {};
  let own = progress()[stage];
  if (own && "hash" in own) return;

  async function signAnew() {
    const { address } = await connectWallet();
    const payer = plan.payer ?? progress().pay?.address ?? address;
    // The steps may be months apart.
    if (stage === "schedule" && (await allowanceOf(payer)) < plan.amount) {
      note(plan.id, "allow", undefined);
      throw new Error("Your allowance has expired or been lowered. Approve it again.");
    }
    return callContract({
      ...(await callFor(plan, stage, address)),
      as: payer,
      onStep,
      onSigned(envelope) {
        if (progress()[stage]) throw new Error("Another tab has done this. Nothing more was sent.");
        own = { address, envelope };
        note(plan.id, stage, own);
      },
    });
  }

  try {
    onStep(own ? "confirming" : "preparing");
    const { address, hash, ledger } = await (own ? resume(own.envelope) : signAnew());
    note(plan.id, stage, { address, hash, ledger });
  } catch (error) {
    const hasFailed = error instanceof WalletError && error.reason !== "unconfirmed";
    if (own && hasFailed) note(plan.id, stage, undefined);
    throw error;
  }
}

async function resume(envelope: string) {
  return (await import("../wallet/resume.ts")).resumeCall(envelope);
}
