import { type ReactNode, useEffect, useRef } from "react";
import styles from "./outcome.module.css";

interface OutcomeProps {
  title: string;
  isGood?: boolean;
  children: ReactNode;
}

/** How something ended. It takes the focus, since the button that had it has gone. */
export function Outcome({ title, isGood = false, children }: OutcomeProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <div className={styles.outcome}>
      <span className={styles.mark} data-good={isGood} aria-hidden>
        {isGood ? "✓" : "!"}
      </span>
      <h2 ref={heading} tabIndex={-1}>
        {title}
      </h2>
      {children}
    </div>
  );
}
