import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";

interface Look {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  size?: "small" | "medium" | "large";
  className?: string;
}

function classesOf({ variant = "secondary", size = "medium", className = "" }: Look): string {
  return `button button-${variant} button-${size} ${className}`;
}

interface ButtonProps extends Look, ComponentProps<"button"> {
  /** Shows a spinner and ignores presses, but unlike `disabled` keeps the keyboard's focus. */
  busy?: boolean;
}

export function Button({
  variant,
  size,
  className,
  busy,
  onClick,
  children,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      {...rest}
      className={classesOf({ variant, size, className })}
      aria-disabled={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
    >
      {busy && <span className="spinner" />}
      {children}
    </button>
  );
}

export function ButtonLink({
  href,
  children,
  ...look
}: Look & { href: string; children: ReactNode }) {
  return (
    <Link href={href} className={classesOf(look)}>
      {children}
    </Link>
  );
}
