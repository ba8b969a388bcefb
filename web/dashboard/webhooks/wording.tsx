import { figure } from "../../../src/platform/words.ts";
import { Badge } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import type { Attempt, Endpoint, Outcome, Webhook } from "./families.ts";

const LONGEST_URL = 80;

/** Streamers share their screens, so this leaves out credentials, queries and Discord's token. */
export function displayUrl(url: string): string {
  // The server sends no URL once the key that encrypted it is lost.
  if (url === "") return "An unreadable address";
  const { host, pathname } = new URL(url);
  const shown = host + pathname.replace(/(\/webhooks\/\d+\/).+/, "$1…").replace(/\/$/, "");
  return shown.length > LONGEST_URL ? `${shown.slice(0, LONGEST_URL)}…` : shown;
}

export function purposeOf({ format, family }: Webhook): string {
  return format === "discord" ? "Tips, to Discord" : family.name;
}

export function eventList({ events, family }: Webhook): string {
  return events.length === family.events.length ? "All events" : events.join(", ");
}

/** Green only while nothing keeps events from the webhook, and it has missed none. */
export function Health({ of }: { of: Endpoint }) {
  const { enabled, failingSince, pendingCount, failedCount, mutedEvents } = of;
  const isMuted = mutedEvents.length > 0;
  const isFailing = enabled && failingSince !== null;
  const troubles = [
    isMuted && "Switched off",
    !enabled && "Paused",
    isFailing && "Failing",
    (!enabled || isFailing) && pendingCount > 0 && `${figure(pendingCount)} waiting`,
    failedCount > 0 && `${figure(failedCount)} given up`,
  ].filter(Boolean);
  if (troubles.length === 0) return <Badge tone="good">Active</Badge>;
  return (
    <Badge tone={isFailing || failedCount > 0 ? "bad" : "warning"}>{troubles.join(", ")}</Badge>
  );
}

export function Result({ of: { success, statusCode } }: { of: Outcome }) {
  const answer = statusCode === null ? "No answer" : `${statusCode} ${success ? "OK" : "Error"}`;
  return <Badge tone={success ? "good" : "bad"}>{answer}</Badge>;
}

const REASONS: Partial<Record<string, string>> = {
  max_attempts_exhausted: "Failed: no retries left",
  permanent_error: "Failed: refused for good",
  expired: "Failed: it waited too long",
  invalid_recipient: "Failed: the address is not allowed",
  unreadable: "Failed: the secret could not be read",
  skipped: "Skipped: webhooks were switched off",
  paused: "Held until you resume",
};

type Progress = Pick<Attempt, "state" | "reason" | "nextRetryAt"> & { success?: boolean };

/** Where an event stands now. */
export function Fate({ of: { success, state, reason, nextRetryAt } }: { of: Progress }) {
  if (state === null) return "–";
  if (state === "delivered") return success ? "Delivered" : "Delivered later";
  const known = REASONS[reason ?? ""];
  if (known ?? state === "failed") return known ?? "Failed";
  if (!nextRetryAt) return "Sending…";
  return (
    <>
      Next retry <Time at={nextRetryAt} />
    </>
  );
}
