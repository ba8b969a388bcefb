import type { ReactNode } from "react";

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
            <h2>{title}</h2>
            {actions && <div className="row">{actions}</div>}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
      )}
      {children}
    </section>
  );
}

export function Stat({
  label,
  value,
  note,
}: {
  label: string;
  value: ReactNode;
  note?: ReactNode;
}) {
  return (
    <dl className="card stat">
      <dt>{label}</dt>
      <dd>{value}</dd>
      {note && <dd>{note}</dd>}
    </dl>
  );
}
