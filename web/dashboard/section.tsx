import { type ReactNode, useEffect } from "react";
import { config } from "../app/config.ts";
import styles from "./dashboard.module.css";

interface SectionProps {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** One page of the dashboard, beside its menu. */
export function Section({ title, lead, actions, children }: SectionProps) {
  useEffect(() => {
    document.title = `${title} · ${config.name}`;
  }, [title]);
  return (
    <>
      <div className="row spread">
        <div className="stack tight">
          <h1 className={styles.title}>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </>
  );
}
