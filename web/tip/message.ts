export const MOST_MESSAGE_BYTES = 280;

/** The contract refuses every control character but the line feed. */
export function cleanMessage(typed: string): string {
  return typed
    .toWellFormed()
    .replace(/\r\n?/g, "\n")
    .replace(/(?!\n)\p{Cc}/gu, " ")
    .trim();
}

/** Below zero, the message is too long. An emoji takes four bytes or more. */
export function bytesLeft(typed: string): number {
  return MOST_MESSAGE_BYTES - new TextEncoder().encode(cleanMessage(typed)).length;
}
