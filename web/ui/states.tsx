import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { SECOND } from "../../src/platform/clock.ts";
import { Button } from "./button.tsx";

export type Tone = "neutral" | "good" | "warning" | "bad";

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function LiveBadge({ isLive }: { isLive: boolean }) {
  return isLive ? <Badge tone="good">Live</Badge> : <Badge>Connecting…</Badge>;
}

export function Notice({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

/** Nothing, until there is an error. */
export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="bad">{error.message}</Notice>;
}

export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <div className="loading" role="status">
      <span className="spinner" />
      {label}
    </div>
  );
}

export function Empty(props: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{props.title}</strong>
      {props.children && <p className="muted">{props.children}</p>}
      {props.action}
    </div>
  );
}

const REFRESH_AFTER = 15 * SECOND;
const LONGEST_WAIT = 10 * SECOND;

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

type Query<Data> = Pick<
  UseQueryResult<Data>,
  "data" | "error" | "fetchStatus" | "dataUpdatedAt"
> & { refetch: () => unknown };

/** Why the query's data may be old or missing. Undefined while the server answers. */
export function useFailure({ error, fetchStatus }: Query<unknown>): string | undefined {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    if (fetchStatus !== "fetching") return;
    const timer = setTimeout(() => setSlow(true), LONGEST_WAIT);
    return () => {
      clearTimeout(timer);
      setSlow(false);
    };
  }, [fetchStatus]);
  if (fetchStatus === "paused") return "You are offline.";
  return error?.message ?? (isSlow ? "The server is slow to answer." : undefined);
}

/** Reads a query again whenever it has rested for `interval` in a tab that is in view. */
function useRefresh(query: Query<unknown>, interval: number): void {
  const isResting = query.fetchStatus === "idle" && query.data !== undefined;
  const refetch = useEffectEvent(() => document.hidden || query.refetch());
  useEffect(() => {
    if (!isResting) return;
    const timer = setInterval(() => refetch(), interval);
    return () => clearInterval(timer);
  }, [isResting, interval]);
}

interface LoadedProps<Data> {
  query: Query<Data>;
  /** How many requests a refresh takes. More of them make it rarer. */
  requests?: number;
  children: (data: Data) => ReactNode;
}

/** A query's data, kept current. When that fails, the data stays in view and is marked as old. */
export function Loaded<Data>({ query, requests = 1, children }: LoadedProps<Data>) {
  const { data, dataUpdatedAt } = query;
  const failure = useFailure(query);
  useRefresh(query, requests * REFRESH_AFTER);
  if (data === undefined && failure === undefined) return <Loading />;
  return (
    <>
      {failure && (
        <Notice tone={data === undefined ? "bad" : "warning"}>
          <div className="row spread">
            {data !== undefined &&
              dataUpdatedAt > 0 &&
              `Not updated since ${timeOfDay.format(dataUpdatedAt)}. `}
            {failure}
            <Button size="small" onClick={() => void query.refetch()}>
              Try again
            </Button>
          </div>
        </Notice>
      )}
      {data !== undefined && children(data)}
    </>
  );
}
