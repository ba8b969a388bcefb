import type { Split } from "../money/splits.ts";
import type { Invocation } from "./call.ts";

/** What a function returns, by simulation. It needs no wallet. A failure is a `WalletError`. */
export async function readContract(invocation: Invocation): Promise<unknown> {
  return (await import("./simulate.ts")).read(invocation);
}

export async function readJar(jarId: string): Promise<{ owner: string; splits: Split[] }> {
  const jar = await readContract({ method: "get_jar", args: [{ string: jarId }] });
  return jar as { owner: string; splits: Split[] };
}
