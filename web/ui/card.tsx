import type { CSSProperties, ReactNode } from "react";
import styles from "./card.module.css";

interface CardProps {
  title?: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Card({ title, lead, actions, children }: CardProps) {
  return (
    <section className="card stack" aria-label={title}>
      {title && (
        <div className="stack tight">
          <div className="row spread">
            <h2 className={styles.title}>{title}</h2>
            {actions && <div className="row">{actions}</div>}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
      )}
      {children}
    </section>
  );
}

export function Stat({ label, value, note }: { label: string; value: string; note?: ReactNode }) {
  const style = { "--characters": value.length } as CSSProperties;
  return (
    <dl className={`card ${styles.stat}`} style={style}>
      <dt>{label}</dt>
      <dd className={styles.figure}>{value}</dd>
      {note && <dd>{note}</dd>}
    </dl>
  );
}
