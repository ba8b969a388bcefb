import { type ReactNode, useEffect } from "react";
import { config } from "./config.ts";

export interface HeadingProps {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
}

/** Names the browser's tab. */
export function useTitle(title: string | undefined): void {
  useEffect(() => {
    if (title !== undefined) document.title = `${title} · ${config.name}`;
  }, [title]);
}

export function Heading({ title, lead, actions }: HeadingProps) {
  useTitle(title);
  return (
    <div className="row spread">
      <div className="stack tight">
        <h1>{title}</h1>
        {lead && <p className="muted">{lead}</p>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
