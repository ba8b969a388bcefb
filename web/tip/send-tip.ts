import { callContract, type Receipt, type Step } from "../wallet/contract.ts";

export interface Tip {
  jarId: string;
  amount: bigint;
  message: string;
}

export function sendTip(tip: Tip, onStep: (step: Step) => void): Promise<Receipt> {
  const { jarId, amount, message } = tip;
  return callContract({
    method: "tip",
    args: (address) => [{ address }, { string: jarId }, { i128: amount }, { string: message }],
    spends: amount,
    onStep,
  });
}
