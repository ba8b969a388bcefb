/** The first error in the text is the outcome. The rest is a log, which quotes the arguments. */
export function hostError(text: string): string {
  return /Error\(\w+, #?\w+\)/.exec(text)?.[0] ?? "the node could not simulate the call";
}

/** The number in `Error(Contract, #3)`. It may be that of a contract further down the call. */
export function contractErrorCode(error: string): number | undefined {
  const code = /^Error\(Contract, #(\d+)\)$/.exec(error)?.[1];
  return code === undefined ? undefined : Number(code);
}
