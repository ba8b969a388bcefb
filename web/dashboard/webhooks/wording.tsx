import { Badge } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import type { Attempt, Endpoint, Outcome, Webhook } from "./families.ts";

/** Streamers share their screens, so this leaves out credentials, queries and Discord's token. */
export function displayUrl(url: string): string {
  const { host, pathname } = new URL(url);
  return host + pathname.replace(/(\/webhooks\/\d+\/).+/, "$1…").replace(/\/$/, "");
}

export function purposeOf({ format, family }: Webhook): string {
  return format === "discord" ? "Tips, to Discord" : family.name;
}

export function eventList({ events, family }: Webhook): string {
  return events.length === family.events.length ? "All events" : events.join(", ");
}

export function Health({ of: { enabled, failingSince } }: { of: Endpoint }) {
  if (!enabled) return <Badge tone="warning">Paused</Badge>;
  return failingSince ? <Badge tone="bad">Failing</Badge> : <Badge tone="good">Active</Badge>;
}

export function Result({ of: { success, statusCode } }: { of: Outcome }) {
  const answer = statusCode === null ? "No answer" : `${statusCode} ${success ? "OK" : "Error"}`;
  return <Badge tone={success ? "good" : "bad"}>{answer}</Badge>;
}

const REASONS: Partial<Record<string, string>> = {
  max_attempts_exhausted: "Failed: no retries left",
  permanent_error: "Failed: refused for good",
  expired: "Failed: it waited too long",
  skipped: "Skipped",
  paused: "Held until you resume",
};

/** Where the attempt's event stands now. */
export function Fate({ of: { success, state, reason, nextRetryAt } }: { of: Attempt }) {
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
