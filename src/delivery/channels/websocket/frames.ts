import { z } from "zod";
import { storableText } from "../../../platform/http/fields.ts";
import { partyAddress } from "../../../platform/stellar-address.ts";
import type { StoredEvent } from "./audience.ts";

/** Answered with an error frame. It changes nothing, and the socket stays open. */
export class FrameError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

function oneOrMore(name: z.ZodType<string>): z.ZodType<string[]> {
  return z
    .preprocess((value) => [value ?? []].flat().filter((each) => each !== ""), z.array(name))
    .default([]);
}

const names = { address: oneOrMore(partyAddress), slug: oneOrMore(storableText.max(100)) };

const clientFrame = z.discriminatedUnion(
  "type",
  [
    z.object({
      type: z.literal("subscribe"),
      ...names,
      after: storableText.trim().min(1).max(200).nullish(),
    }),
    z.object({ type: z.literal("unsubscribe"), ...names }),
    z.object({ type: z.literal("heartbeat") }),
  ],
  "must be subscribe, unsubscribe or heartbeat",
);

export type ClientFrame = z.output<typeof clientFrame>;

export type Names = Record<keyof typeof names, string[]>;

export function parseFrame(text: string): ClientFrame | FrameError {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return new FrameError("BAD_FRAME", "The frame is not valid JSON.");
  }
  const { data, error } = clientFrame.safeParse(json);
  if (data) return data;
  const [issue] = error.issues;
  return new FrameError(
    "BAD_FRAME",
    `${String(issue?.path[0] ?? "type")}: ${issue?.message ?? ""}`,
  );
}

/** Bytes, so that a frame for many clients is encoded once. */
function encode(type: string, payload: object, time?: Date): Buffer {
  return Buffer.from(JSON.stringify({ type, payload, timestamp: time?.getTime() }));
}

export function greetingFrame(clientId: string, now: Date): Buffer {
  return encode("heartbeat", { clientId }, now);
}

export function eventFrame({ id, type, createdAt }: StoredEvent, shown: object): Buffer {
  return encode("event", { eventId: id, type, ...shown }, createdAt);
}

export function replayCompleteFrame(replayedCount: number, now: Date): Buffer {
  return encode("replay_complete", { replayedCount }, now);
}

export function errorFrame({ code, message }: FrameError): Buffer {
  return encode("error", { message, code });
}
