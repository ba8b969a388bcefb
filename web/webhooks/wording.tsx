import { figure } from "../../src/platform/words.ts";
import { Badge } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import type { Attempt, EventType, Outcome, Webhook } from "./queries.ts";

const LONGEST_URL = 80;

/** Streamers share their screens, so this leaves out credentials, queries and a chat's token. */
export function displayUrl(url: string): string {
  // The server sends no URL once the key that encrypted it is lost.
  if (url === "") return "An unreadable address";
  const { host, pathname } = new URL(url);
  const shown =
    host +
    pathname.replace(/(\/webhooks\/\d+\/|^\/services\/\w+\/\w+\/).+/, "$1…").replace(/\/$/, "");
  return shown.length > LONGEST_URL ? `${shown.slice(0, LONGEST_URL)}…` : shown;
}

export const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/** The products of `types`, or only of those among `events`. */
export function productsOf(types: EventType[], events?: string[]): string[] {
  const chosen = types.filter(({ type }) => events?.includes(type) ?? true);
  return [...new Set(chosen.map(({ product }) => product))];
}

export function purposeOf({ format, events }: Webhook, types: EventType[]): string {
  const products = capitalized(productsOf(types, events).join(", "));
  return format === "json" ? products : `${products}, to ${capitalized(format)}`;
}

export function eventList({ events }: Webhook, types: EventType[]): string {
  const products = productsOf(types, events);
  const lacksOne = types.some(
    ({ product, type }) => products.includes(product) && !events.includes(type),
  );
  return lacksOne ? events.join(", ") : "All events";
}

/** Green only while nothing keeps events from the webhook, and it has missed none. */
export function Health({ of }: { of: Webhook }) {
  const { enabled, failingSince, pendingCount, failedCount, events, mutedEvents, heldBy } = of;
  const isFailing = enabled && failingSince !== null;
  const troubles = [
    mutedEvents.length > 0 && (mutedEvents.length < events.length ? "Partly off" : "Switched off"),
    !enabled && "Paused",
    isFailing && "Failing",
    heldBy && "Held up",
    (!enabled || isFailing || heldBy) && pendingCount > 0 && `${figure(pendingCount)} waiting`,
    failedCount > 0 && `${figure(failedCount)} given up`,
  ].filter((trouble) => typeof trouble === "string");
  if (troubles.length === 0) return <Badge tone="good">Active</Badge>;
  return (
    <Badge tone={isFailing || failedCount > 0 ? "bad" : "warning"}>
      {capitalized(troubles.join(", ").toLowerCase())}
    </Badge>
  );
}

export function Carried({ by: { eventType, eventCount } }: { by: Attempt }) {
  return (
    <>
      <code>{eventType ?? "webhook.test"}</code>
      {eventCount > 1 && ` and ${figure(eventCount - 1)} more`}
    </>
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
  skipped: "Skipped, by you or by your preferences",
  paused: "Held until you resume",
};

type Progress = Pick<Attempt, "state" | "reason" | "nextRetryAt"> & { success?: boolean };

/** Where an event stands now. */
export function Fate({ of, isHeld = false }: { of: Progress; isHeld?: boolean }) {
  const { success, state, reason, nextRetryAt } = of;
  if (state === null) return "–";
  if (state === "delivered") return success ? "Delivered" : "Delivered later";
  const known = REASONS[reason ?? ""];
  if (known ?? state === "failed") return known ?? "Failed";
  if (!nextRetryAt) return isHeld ? "Waits its turn" : "Sending…";
  return (
    <>
      Next retry <Time at={nextRetryAt} />
    </>
  );
}
