import type { ReactNode } from "react";
import styles from "./facts.module.css";

interface FactsProps {
  /** One that is null, undefined or false is left out. */
  of: Record<string, ReactNode>;
  layout?: "across" | "down";
}

/** Labelled values. */
export function Facts({ of, layout = "across" }: FactsProps) {
  const known = Object.entries(of).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl className={styles[layout]}>
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
