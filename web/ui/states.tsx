import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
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

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, "data" | "error"> & { refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** A query's data, or its loading or error state. Data stays in view when a refresh fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Notice tone="bad">
      <div className="row spread">
        {query.error.message}
        <Button size="small" onClick={() => void query.refetch()}>
          Try again
        </Button>
      </div>
    </Notice>
  );
}
