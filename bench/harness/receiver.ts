import type { ChildProcess } from "node:child_process";
import { messageFrom, startChild, stopChild } from "./child.ts";

/** Requests a second at a receiver in its own process, from the first to the `count`th. */
export async function receivedRate(
  count: number,
  startSender: (url: string) => ChildProcess | Promise<ChildProcess>,
): Promise<number> {
  const receiver = startChild(new URL("receiver-process.ts", import.meta.url), [String(count)]);
  try {
    const sender = await startSender(await messageFrom<string>(receiver));
    try {
      return count / (await Promise.race([receiver, sender].map(messageFrom<number>)));
    } finally {
      await stopChild(sender);
    }
  } finally {
    await stopChild(receiver);
  }
}
