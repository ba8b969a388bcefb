/**
 * The first error in the text is the outcome. The rest is a log, which quotes the arguments.
 * Undefined if the call never ran: then the text tells of the node.
 */
export function hostError(text: string): string | undefined {
  return /Error\(\w+, #?\w+\)/.exec(text)?.[0];
}

/** The number in `Error(Contract, #3)`. It may be that of a contract further down the call. */
export function contractErrorCode(error = ""): number | undefined {
  const code = /^Error\(Contract, #(\d+)\)$/.exec(error)?.[1];
  return code === undefined ? undefined : Number(code);
}
