import { ApiError } from "../../platform/http/api-error.ts";

const EVENT_ID = /^\d{19}-\d{10}$/;

export function cursorAfter(eventId: string): string {
  return Buffer.from(eventId).toString("base64url");
}

export function eventIdOf(cursor: string): string {
  const eventId = Buffer.from(cursor, "base64url").toString();
  if (!EVENT_ID.test(eventId)) {
    throw new ApiError(400, "INVALID_CURSOR", "cursor must be the nextCursor of an earlier page.");
  }
  return eventId;
}
