/** A problem that the operator can fix. The command prints the message alone, with no stack. */
export class OperatorError extends Error {}

export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has its messages one level down.
  if (error instanceof AggregateError) return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}
