import type { ContractCall } from "./call.ts";

export interface Tip {
  jarId: string;
  amount: bigint;
  message: string;
}

export function tipCall({ jarId, amount, message }: Tip): ContractCall {
  return {
    method: "tip",
    args: (address) => [{ address }, { string: jarId }, { i128: amount }, { string: message }],
    spends: amount,
  };
}
